-- jobs.db in format 1. Never change this file: every later release must open it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE drafts (
	id INTEGER NOT NULL,
	token TEXT NOT NULL,
	content JSON NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (token)
);
INSERT INTO "drafts" VALUES(1,'0123456789abcdef','{"name":"trades","concepts":[{"id":"road","label":"Road"},{"id":"cold","label":"Refrigerated freight","parents":["road"],"alt_labels":["reefers"]},{"id":"moving","label":"Removals","parents":["road"],"alt_labels":["furniture"]}],"background":[],"warnings":[]}');
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	kind TEXT NOT NULL,
	title TEXT NOT NULL,
	user TEXT NOT NULL,
	state TEXT NOT NULL,
	started_at DOUBLE NOT NULL,
	ended_at DOUBLE,
	pid INTEGER NOT NULL,
	born DOUBLE NOT NULL,
	stopping BOOLEAN NOT NULL,
	stage TEXT,
	done INTEGER NOT NULL,
	total INTEGER NOT NULL,
	run_id INTEGER,
	notes JSON NOT NULL,
	error TEXT,
	result JSON
);
INSERT INTO "jobs" VALUES(1,'crawl','Crawl of 127.0.0.1:52367','administrator','done',1.79822192738155364993e+09,1.79822193013497662545e+09,7880,1798221886.84,0,'crawling',0,0,1,'[]',NULL,'null');
INSERT INTO "jobs" VALUES(2,'evaluate','The matcher against texts.csv','administrator','done',1.79822193027102136611e+09,1.7982219324363503456e+09,7880,1798221886.84,0,NULL,0,0,NULL,'["Running fast on 2 records."]',NULL,'{"data":"texts.csv","ontology":"trades","records":2,"relevant_records":2,"pages":2,"concepts":2,"undefined":"skip","resamples":1000,"seed":0,"results":[{"matcher":"fast","settings":null,"threshold":0.5,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0},"accuracy":{"top_1":1.0,"top_5":1.0},"intervals":{"harvest_rate":[1.0,1.0],"precision":[1.0,1.0],"mean_average_precision":[1.0,1.0],"recall":[1.0,1.0],"harmonic_mean":[1.0,1.0],"f2":[1.0,1.0],"fallout":[0.0,0.0],"top_1":[1.0,1.0],"top_5":[1.0,1.0]},"undefined":{"precision":0,"mean_average_precision":0,"recall":0,"fallout":0},"ms_per_record":0.5964614999998119,"concepts":[{"id":"cold","label":"Refrigerated freight","linked":1,"relevant":1,"hits":1,"indicators":{"harvest_rate":null,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"id":"moving","label":"Removals","linked":1,"relevant":1,"hits":1,"indicators":{"harvest_rate":null,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}}],"sweep":[{"threshold":0.5,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"threshold":0.55,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"threshold":0.6,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"threshold":0.65,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"threshold":0.7,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"threshold":0.75,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"threshold":0.8,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"threshold":0.85,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"threshold":0.9,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"threshold":0.95,"indicators":{"harvest_rate":0.5,"precision":1.0,"mean_average_precision":1.0,"recall":0.5,"harmonic_mean":0.6666666666666666,"f2":0.5555555555555556,"fallout":0.0}},{"threshold":1.0,"indicators":{"harvest_rate":0.0,"precision":null,"mean_average_precision":null,"recall":0.0,"harmonic_mean":null,"f2":null,"fallout":0.0}}],"recommended_threshold":0.7,"curve":[{"pages":1,"seconds":0.0005964614999998119,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}},{"pages":2,"seconds":0.0011929229999996238,"indicators":{"harvest_rate":1.0,"precision":1.0,"mean_average_precision":1.0,"recall":1.0,"harmonic_mean":1.0,"f2":1.0,"fallout":0.0}}]}]}');
INSERT INTO "jobs" VALUES(3,'harvest','Link strategies over 2 requests','administrator','done',1.79822193254520893094e+09,1.79822193268897128105e+09,7880,1798221886.84,0,NULL,0,0,NULL,'[]',NULL,'{"curves":[{"strategy":"focused","matched_records":[3],"on_topic_pages":[1]},{"strategy":"breadth","matched_records":[3],"on_topic_pages":[1]},{"strategy":"depth","matched_records":[3],"on_topic_pages":[1]},{"strategy":"pagerank","matched_records":[3],"on_topic_pages":[1]}]}');
INSERT INTO "jobs" VALUES(4,'cluster','Grouping similar services','administrator','done',1.79822193280585598948e+09,1.79822193289307808872e+09,7880,1798221886.84,0,NULL,0,0,NULL,'[]',NULL,'{"kind":"group","clusters":2}');
INSERT INTO "jobs" VALUES(5,'reclassify','Classifying by trades','administrator','done',1.79822193302815580367e+09,1.79822193375263357159e+09,7880,1798221886.84,0,'classifying',0,4,NULL,'[]',NULL,'{"records":4,"matched":3}');
INSERT INTO "jobs" VALUES(6,'induce','Proposing an ontology','administrator','failed',1.79822193386293649672e+09,1.79822193395534849161e+09,7880,1798221886.84,0,NULL,0,0,NULL,'[]','The 4 descriptions have too little in common to make a concept. Crawl more pages, or lower --support.',NULL);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',6);
COMMIT;
