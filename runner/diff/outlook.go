package diff

// Outlook is what a run would do with one stage, going by how the spec differs from the cache and the last version.
type Outlook struct {
	Stage   string `json:"stage"`
	Use     string `json:"use"`
	Run     int    `json:"run"`      // distinct keys that would be computed
	Cached  int    `json:"cached"`   // distinct keys that would not
	Waiting int    `json:"waiting"`  // distinct keys that are computed only if a stage before them gives other outputs
	LeftOut int    `json:"left_out"` // points at which it does not run

	// Seconds is how long those that would run took before, as far as is known. MaySeconds is the same for the waiting.
	Seconds    float64 `json:"seconds"`
	MaySeconds float64 `json:"may_seconds"`

	Reasons []string `json:"reasons,omitempty"`
	After   []string `json:"after,omitempty"` // the stages that it waits for
	Errors  []string `json:"errors,omitempty"`
}
