package machine

// AskAhead begins to find out, on another thread, what every run asks of the machine. The answers are remembered.
func AskAhead() {
	go func() {
		allowedMemory()
		_, _ = BinaryID() // whoever needs it reports the error
	}()
}
