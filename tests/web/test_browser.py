def test_a_viewer_logs_in_and_searches(app, page):
    app.log_in(page, "viewer")
    page.get_by_role("searchbox").fill("refrigerated freight")
    page.keyboard.press("Enter")
    page.wait_for_url("**/?q=refrigerated+freight")
