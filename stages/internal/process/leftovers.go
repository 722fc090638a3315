package process

// Leftover is a process that is still running after the program that started it has ended.
type Leftover struct {
	PID    int
	Parent int
	Name   string
}

// Leftovers lists them as they are at the time of the call. known is false where the system cannot.
type Leftovers func() (left []Leftover, known bool)
