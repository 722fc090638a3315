package sched

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
)

func admitted(g *Grant) bool {
	select {
	case <-g.admitted:
		return true
	default:
		return false
	}
}

func TestTheEarliestPointGoesFirst(t *testing.T) {
	s := New(Machine{Threads: 1})
	running := s.enqueue(Request{})
	priorities := [][]int{{7}, {2, 5}, {3}, {2, 1}}
	var waiting []*Grant
	for _, priority := range priorities {
		waiting = append(waiting, s.enqueue(Request{Priority: priority}))
	}
	for _, next := range []int{3, 1, 2, 0} {
		running.Release()
		running = waiting[next]
		if !admitted(running) || s.freeThreads != 0 {
			t.Fatalf("%v was not next", priorities[next])
		}
	}
}

func TestWideWorkIsNotStarved(t *testing.T) {
	s := New(Machine{Threads: 2})
	first := s.enqueue(Request{})
	wide := s.enqueue(Request{CPUs: 64})
	narrow := s.enqueue(Request{})
	if admitted(wide) || admitted(narrow) {
		t.Fatal("work passed one that waits for threads")
	}
	first.Release()
	if own, most := wide.Threads(); !admitted(wide) || admitted(narrow) || own != 2 || most != 2 {
		t.Errorf("the wide work has %d of %d threads, want the whole machine", own, most)
	}
}

func TestGPUsAreNeverShared(t *testing.T) {
	s := New(Machine{Threads: 8, GPUs: func() []string { return []string{"4", "6"} }})
	a, b, c := s.enqueue(Request{GPUs: 1}), s.enqueue(Request{GPUs: 1}), s.enqueue(Request{GPUs: 1})
	plain := s.enqueue(Request{})
	if !slices.Equal(slices.Concat(a.GPUs(), b.GPUs()), []string{"4", "6"}) || admitted(c) || !admitted(plain) {
		t.Fatalf("got %v and %v", a.GPUs(), b.GPUs())
	}
	b.Release()
	if !slices.Equal(c.GPUs(), []string{"6"}) {
		t.Errorf("got %v, want the device that was given back", c.GPUs())
	}
}

func TestUnnamedGPUsTakeTurns(t *testing.T) {
	s := New(Machine{Threads: 8})
	a, b := s.enqueue(Request{GPUs: 1}), s.enqueue(Request{GPUs: 1})
	if !admitted(a) || admitted(b) || a.GPUs() != nil {
		t.Errorf("got %v, %v and %v", admitted(a), admitted(b), a.GPUs())
	}
}

func TestBorrowedThreadsComeFromTheSamePool(t *testing.T) {
	s := New(Machine{Threads: 2})
	first := s.enqueue(Request{})
	if !first.BorrowThread() || first.BorrowThread() {
		t.Fatal("there is exactly one idle thread")
	}
	second := s.enqueue(Request{})
	if admitted(second) {
		t.Fatal("work was admitted on a borrowed thread")
	}
	first.ReturnThread()
	if !admitted(second) {
		t.Error("the thread did not go to the waiting work")
	}
}

func TestDeclaredAndReservedMemoryAreOnePool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(Machine{Threads: 4, Memory: 100})
		declaring, reserving := s.enqueue(Request{Memory: 60}), s.enqueue(Request{})
		if err := declaring.Reserve(t.Context(), 50); err != nil || s.freeMemory != 40 {
			t.Fatalf("reserving what was declared left %d free (%v)", s.freeMemory, err)
		}
		done := make(chan error, 1)
		go func() { done <- reserving.Reserve(t.Context(), 70) }()
		synctest.Wait()
		if len(done) > 0 {
			t.Fatal("memory that was declared was reserved again")
		}
		declaring.Release()
		if err := <-done; err != nil || admitted(s.enqueue(Request{Memory: 40})) {
			t.Errorf("memory that was reserved was declared again (%v)", err)
		}
	})
}

func TestHoldersThatAllWaitDoNotDeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(Machine{Threads: 2, Memory: 100})
		done := make(chan error)
		for _, g := range []*Grant{s.enqueue(Request{Memory: 50}), s.enqueue(Request{Memory: 50})} {
			go func() {
				err := g.Reserve(t.Context(), 90)
				g.Release()
				done <- err
			}()
		}
		if a, b := <-done, <-done; a != nil || b != nil || s.freeMemory != 100 {
			t.Errorf("got %v and %v, with %d free", a, b, s.freeMemory)
		}
	})
}

func TestACancelledRequestLeavesTheQueue(t *testing.T) {
	s := New(Machine{Threads: 1})
	running := s.enqueue(Request{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Acquire(ctx, Request{}); err == nil {
		t.Fatal("it was admitted to a full machine")
	}
	running.Release()
	if s.freeThreads != 1 {
		t.Errorf("%d threads are free, want 1", s.freeThreads)
	}
}
