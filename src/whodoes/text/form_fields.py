"""CSS selectors for the fields that tell what a form is for, in a parser and in the browser."""

PERSONAL_FIELDS = (
    'textarea, input[type="password" i], input[type="email" i], input[type="tel" i],'
    ' input[type="file" i], input[name*="mail" i]:not([type="hidden" i])'
)
VIEW_STATE = 'input[name="__VIEWSTATE"], input[name$=".faces.ViewState"]'
"""Of a form that holds a whole page, as in WebForms and JavaServer Faces."""
