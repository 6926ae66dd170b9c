"""Speed, scale and endurance of fetching and crawling."""
