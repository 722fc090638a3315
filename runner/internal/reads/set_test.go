package reads

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

// released is a set as results folders hold it. It must be read for ever.
const released = `xp reads 1 observed
root $HOME /home/me
command python3 $HOME/venv/bin/python3
file "$HOME/my data/caf\u00e9.csv" 0123456789abcdef0123456789abcdef
link /lib ./usr/lib
exists /etc/fit.ini missing
folder /data /a.csv/b.csv
import numpy
`

func TestTheFormatIsKept(t *testing.T) {
	set, err := Decode([]byte(released))
	if err != nil {
		t.Fatal(err)
	}
	if set.reads[1].subject != "$HOME/my data/café.csv" || string(set.Encode()) != released {
		t.Errorf("got %v", set)
	}
}

func TestAnyNameSurvivesEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := string(rapid.SliceOfN(rapid.Byte(), 1, 8).Draw(t, "name"))
		state := string(rapid.SliceOfN(rapid.Byte(), 0, 8).Draw(t, "state"))
		set := &Set{method: inferred, roots: roots{rootHome: name}, reads: []read{{kindFolder, "/" + name, state}}}
		decoded, err := Decode(set.Encode())
		if err != nil || !reflect.DeepEqual(decoded, set) {
			t.Fatalf("got %v and %v from %q", decoded, err, set.Encode())
		}
	})
}

func TestDamagedSetsAreRefused(t *testing.T) {
	for _, text := range []string{
		"",
		"xp reads 2 observed\n",
		"xp reads 1 observed\nfile /a 12",
		"xp reads 1 observed\nfile\n",
		"xp reads 1 observed\nfile \"/a 12\n",
		"xp reads 1 observed\nsmell /a 12\n",
		"xp reads 1 observed\nfile $HOME/a 12\n",
	} {
		if _, err := Decode([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
