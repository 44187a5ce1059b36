BEGIN TRANSACTION;
CREATE TABLE answers (
        step_id INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
        student_id INTEGER NOT NULL REFERENCES students ON DELETE CASCADE,
        choice INTEGER,
        done INTEGER NOT NULL DEFAULT 0,
        boxes TEXT,                   -- [[x0, y0, x1, y1], ...] as shares of the picture
        PRIMARY KEY (step_id, student_id)
    );
INSERT INTO "answers" VALUES(1,1,1,0,NULL);
INSERT INTO "answers" VALUES(1,2,0,0,NULL);
INSERT INTO "answers" VALUES(2,2,NULL,1,'[[0, 0, 0.5, 0.5]]');
CREATE TABLE boards (
        student_id INTEGER PRIMARY KEY REFERENCES students ON DELETE CASCADE,
        board TEXT NOT NULL
    );
INSERT INTO "boards" VALUES(2,'{"scene":{},"view":{}}');
CREATE TABLE classes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        code TEXT NOT NULL UNIQUE,    -- short, to be typed
        ticket TEXT NOT NULL UNIQUE,  -- too long to guess, for the link
        key_hash TEXT NOT NULL UNIQUE,
        visitor TEXT NOT NULL,        -- who started it, to bound their classes
        address TEXT NOT NULL,
        steered REAL NOT NULL,
        version INTEGER NOT NULL DEFAULT 1,  -- rises whenever students must hear of something
        ended INTEGER NOT NULL DEFAULT 0,
        follow INTEGER NOT NULL DEFAULT 1,
        lesson TEXT NOT NULL,
        step INTEGER NOT NULL,
        pushes INTEGER NOT NULL DEFAULT 0,
        pushed TEXT
    );
INSERT INTO "classes" VALUES(1,'8JUJ4J','8JUJ4JBPEKRE9E','3a0aac44832e55528a834fec737786c999e7b8dea8bd601bb59f195237d58b2e','browser of the lecturer','campus',1.79908457101326584815e+09,2,0,1,'grid',0,0,NULL);
CREATE TABLE guesses (visitor TEXT NOT NULL, address TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE steps (
        id INTEGER PRIMARY KEY,
        class_id INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
        lesson TEXT NOT NULL,
        step INTEGER NOT NULL,
        edition TEXT NOT NULL,
        title TEXT NOT NULL,
        kind TEXT NOT NULL,
        revealed INTEGER NOT NULL DEFAULT 0,
        marking TEXT,                 -- a question's choices: [[text, is right], ...]
        UNIQUE (class_id, lesson, step, edition)
    );
INSERT INTO "steps" VALUES(1,1,'grid',1,'first','The grid','question',1,'[["one", false], ["=two", true], ["three", false]]');
INSERT INTO "steps" VALUES(2,1,'grid',2,'first','The grid','task',0,NULL);
CREATE TABLE students (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        class_id INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
        visitor TEXT,                 -- NULL while the name may be taken over from another device
        name TEXT NOT NULL,
        folded_name TEXT NOT NULL,
        stuck INTEGER NOT NULL DEFAULT 0,
        lesson TEXT,
        step INTEGER,
        UNIQUE (class_id, folded_name),
        UNIQUE (visitor, class_id)
    );
INSERT INTO "students" VALUES(1,1,'browser of a','Zoë','zoë',0,NULL,NULL);
INSERT INTO "students" VALUES(2,1,'browser of b','17','17',0,'grid',2);
CREATE INDEX answers_of_student ON answers (student_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('classes',1);
INSERT INTO "sqlite_sequence" VALUES('students',2);
COMMIT;
PRAGMA user_version = 1;
