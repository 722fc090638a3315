package plan

import (
	"strings"

	"github.com/xp/xp/runner/internal/spec"
)

// checkFolderNames refuses a stage or an output whose files would take the place of others in a version.
// Case is ignored, as some file systems ignore it.
func (c *checker) checkFolderNames() {
	taken := map[string]string{}
	// With a sweep, each point has a folder of its own.
	if len(c.plan.Swept) == 0 && c.plan.prefix == "" {
		if len(c.plan.KeptPaths()) > 0 {
			taken["files"] = "the copies of the commands' files"
		}
		if len(c.spec.Summary) > 0 {
			taken["summary"] = "the summary's outputs"
		}
	}
	for _, stage := range c.plan.allStages() {
		content, clashes := taken[strings.ToLower(stage.Name)]
		if clashes && c.writes[stage] && !stage.InSummary {
			c.mistakes.Put(stage.Errorf("a version keeps %s in a folder called %s", content, stage.Name).
				WithHint("call the stage something else"))
		}
		c.checkOutputNames(stage)
	}
}

func (c *checker) checkOutputNames(stage *spec.Stage) {
	outputs, _ := c.plan.Outputs(stage)
	spelling := map[string]string{}
	for _, output := range outputs {
		lower := strings.ToLower(output.Name)
		if other, clashes := spelling[lower]; clashes {
			c.mistakes.Put(stage.Errorf("the outputs %s and %s would be one file on some systems", other, output.Name).
				WithHint("rename one of them"))
		}
		spelling[lower] = output.Name
	}
}
