<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://www.tidewell.example/</loc></url>
  <url><loc>https://www.tidewell.example/about.html</loc></url>
  <url><loc>https://www.tidewell.example/pricing.html</loc></url>
  <url><loc>https://www.tidewell.example/vans/</loc></url>
  <url><loc>https://www.tidewell.example/blog/first-depot.html</loc></url>
  <url><loc>https://www.tidewell.example/de/</loc></url>
  <url><loc>https://www.tidewell.example/de/ueber-uns.html</loc></url>
</urlset>
