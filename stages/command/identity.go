package command

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
)

// protocol stands for how a command is given its files and variables.
// Raise it when a change there could alter what one writes.
const protocol = "3"

// Identity returns what can change a command's result, and is neither among its settings nor among what it reads.
// It runs at every point of a sweep.
func (in commandIn) Identity(ctx context.Context, host stages.Host) (map[string]string, error) {
	facts := map[string]string{"protocol": protocol}
	for _, names := range [][]string{keyedVariables, in.Inherit} {
		for _, name := range names {
			if value, set := os.LookupEnv(name); set {
				facts["$"+name] = brief(in.secretsOn(host).mask(value))
			}
		}
	}
	for _, version := range in.Versions {
		printed, err := in.version(ctx, host, version)
		if err != nil {
			return nil, err
		}
		facts["versions "+version.Text] = printed
	}
	return facts, nil
}

// brief returns short text as it is, so that a plan can show how it changed, and a digest of any other.
func brief(text string) string {
	if line := strings.TrimSuffix(text, "\n"); len(line) <= 80 && strconv.CanBackquote(line) {
		return line
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}
