package reads

import (
	"strings"

	"github.com/xp/xp/stages/driver"
)

// logSuffix ends the name of SQLite's write-ahead log, which holds a database's newest rows while any program has it
// open. A mere reader makes an empty one and removes it again, so it would pass for the command's output.
const logSuffix = "-wal"

// addDatabaseLogs asks that the log of each database that the command only read stay empty, if it was.
// One that had rows is a read like any other file.
func (r *Recorder) addDatabaseLogs(asked map[question]string) {
	for path := range r.uses {
		database, isLog := strings.CutSuffix(path, logSuffix)
		if !isLog {
			continue
		}
		_, isRead := asked[question{kindFile, database}]
		isDeclared := withinAny(database, r.excluded.own) // the recipe has the database, but not its log
		if !isRead && !isDeclared {
			continue
		}
		// If it has gained rows, they may be the command's own.
		if isMissingOrEmpty(r.before.stamps[path]) && isMissingOrEmpty(stampOf(path, true)) {
			delete(asked, question{kindFile, path})
			delete(asked, question{kindSize, path})
			delete(asked, question{kindExists, path})
			asked[question{kindEmpty, path}] = ""
		}
	}
}

func isMissingOrEmpty(found stamp) bool {
	return found.form == formMissing || found.form == formFile && found.size == 0
}

// noteLogGoing is called before the command removes or replaces a file. If that is a log which another program had
// left, and the command has added no rows to it, SQLite has only moved those rows into the database. The database is
// then no output of the command, and holds what the command read.
func (r *Recorder) noteLogGoing(log string) {
	database, isLog := strings.CutSuffix(log, logSuffix)
	if !isLog || r.uses[database] == nil {
		return
	}
	if was := r.before.stamps[log]; isMissingOrEmpty(was) || !was.sameVersion(stampOf(log, true)) {
		return
	}
	r.before.stamps[database] = stampOf(database, true)
	r.before.stamps[log] = stamp{form: formMissing}
	delete(r.before.contents, database)
	delete(r.before.contents, log)
}

// addDatabaseLog asks about the log of a file that is a database, where nothing shows that the command opens it.
func (in inference) addDatabaseLog(path string) {
	const signature = "SQLite format 3\x00"
	if driver.HeadOf(path, int64(len(signature))) != signature {
		return
	}
	if log := realPath(path) + logSuffix; isMissingOrEmpty(stampOf(log, true)) {
		in.ask(kindEmpty, log)
	} else {
		in.ask(kindFile, log)
	}
}
