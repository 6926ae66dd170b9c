-- accounts.db in format 1. Never change this file: every later release must open it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE attempts (
	name TEXT NOT NULL,
	address TEXT NOT NULL,
	made_at DOUBLE NOT NULL
);
INSERT INTO "attempts" VALUES('viewer','127.0.0.1',1.79822192689628481861e+09);
CREATE TABLE keys (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	user_id INTEGER NOT NULL,
	kind TEXT NOT NULL,
	digest TEXT NOT NULL,
	label TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	used_at DOUBLE,
	expires_at DOUBLE NOT NULL,
	FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE,
	UNIQUE (digest)
);
INSERT INTO "keys" VALUES(1,3,'session','dddece23b05053627b7cb439425dd145242117cb18a43687314a1b1286ab8218','A browser at 127.0.0.1',1798221926.35369,1.79822192682209134099e+09,1799431526.35369);
INSERT INTO "keys" VALUES(2,2,'token','ec12bc334d2704681807a804f6bb38402064f95416e283ba0d4dd8cfdff41861','a test',1.79822192684348106388e+09,NULL,10000000000.0);
CREATE TABLE users (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	name TEXT NOT NULL,
	role TEXT NOT NULL,
	password_hash TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	UNIQUE (name)
);
INSERT INTO "users" VALUES(1,'viewer','viewer','$argon2id$v=19$m=8,t=1,p=1$TWiUCXGEqPY$TXdAFg',1.79822192585352373119e+09);
INSERT INTO "users" VALUES(2,'reviewer','reviewer','$argon2id$v=19$m=8,t=1,p=1$DdkAgLu+LjM$ChZlCg',1.79822192588340449333e+09);
INSERT INTO "users" VALUES(3,'administrator','administrator','$argon2id$v=19$m=8,t=1,p=1$OqNacwqLFqg$dGTwmA',1.79822192588501667976e+09);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('users',3);
INSERT INTO "sqlite_sequence" VALUES('keys',2);
COMMIT;
