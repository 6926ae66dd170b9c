"""Maps and open data sets of places: Overture, Foursquare, OpenStreetMap, KML and Parquet."""
