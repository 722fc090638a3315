package command

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// events is what guards.bash and jobs.bash have told of a script so far.
type events struct {
	count    int
	failedIn place // where the first hidden failure was
	status   int   // its status, or 0 if there was none

	unborn  int         // how many >(…) are about to begin
	writers []int       // the processes of those that have begun and not ended
	jobs    map[int]int // by process, the index of each background job that the script has not seen end, or killed
	skipped []int       // the lines at which a failure before && was passed over
}

// readEvents reads a file with a word and up to two numbers on each line. A script without guards has the path "".
func readEvents(path string) events {
	if path == "" {
		return events{}
	}
	told := events{jobs: map[int]int{}}
	written, _ := os.ReadFile(path) // there is none until something is told
	for line := range strings.Lines(string(written)) {
		told.count++
		var word string
		var number, index int
		_, _ = fmt.Sscan(line, &word, &number, &index)
		switch word {
		case "expected":
			told.unborn++
		case "began":
			told.unborn--
			told.writers = append(told.writers, number)
		case "ended":
			told.writers = slices.DeleteFunc(told.writers, func(pid int) bool { return pid == number })
		case "started":
			told.jobs[number] = index
		case "over":
			delete(told.jobs, number)
		case "skipped":
			told.skipped = append(told.skipped, number)
		default:
			if told.status == 0 {
				told.failedIn = place(word)
				told.status = number
			}
		}
	}
	return told
}

func (e events) writersAreBusy() bool { return e.unborn > 0 || len(e.writers) > 0 }
