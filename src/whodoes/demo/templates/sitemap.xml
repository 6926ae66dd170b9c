<?xml version="1.0" encoding="UTF-8"?>
<!-- This directory is invented. -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for path in paths if not path.startswith("/members/") %}
  <url><loc>{{ origin }}{{ path }}</loc></url>
{% endfor %}
</urlset>
