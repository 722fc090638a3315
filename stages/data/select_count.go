package data

import (
	"context"
	"errors"
	"slices"

	"github.com/xp/xp/stages"
)

var errManyKeys = errors.New("the keys are too many to be remembered")

// sortByCounting is sortBy for keys that the memos can all remember, and otherwise fails with errManyKeys.
// It sorts only the different keys, and deals the images out by them.
func (s *sorter) sortByCounting(ctx context.Context, w *stages.Work) ([]int, error) {
	const imagesInBlock = 1 << 14
	// A key's number is its number in a memo, after those of the memos before.
	numbers, err := stages.Make[uint32](ctx, w, "sorting", s.kept.count)
	if err != nil {
		return nil, errManyKeys // merging may fit
	}
	err = w.Each(ctx, s.kept.count, imagesInBlock, func(worker, from, to int) error {
		keys := s.memo(worker)
		for i := from; i < to; i++ {
			_, number, err := keys.answerAt(s.kept.at(i))
			if err != nil {
				return err
			}
			if number == 0 {
				return errManyKeys
			}
			numbers[i] = uint32(worker*mostAnswers) + uint32(number)
		}
		w.Advance(to - from)
		return nil
	})
	if err != nil {
		return nil, err
	}
	sorted, err := stages.Make[int](ctx, w, "sorting", s.most)
	if err != nil {
		return nil, err
	}
	rankOf, ranks := s.rankKeys()
	next := make([]int, ranks+1) // where each rank's next image goes
	for _, number := range numbers {
		next[rankOf[number]+1]++
	}
	for rank := range ranks {
		next[rank+1] += next[rank]
	}
	for i, number := range numbers {
		place := &next[rankOf[number]]
		if *place < len(sorted) {
			sorted[*place] = s.kept.at(i)
			*place++
		}
	}
	return sorted, nil
}

// rankKeys returns the rank of each key by its number, from 0, and how many ranks there are. Equal keys share one.
func (s *sorter) rankKeys() (rankOf []int32, ranks int) {
	var keys []keyed // whose positions are their numbers
	for worker, m := range s.memos {
		for number := 1; m != nil && number < len(m.answers); number++ {
			keys = append(keys, newKeyed(m.answers[number], worker*mostAnswers+number))
		}
	}
	slices.SortFunc(keys, compareKeyed)
	rankOf = make([]int32, len(s.memos)*mostAnswers)
	for i, key := range keys {
		if i == 0 || stages.CompareCells(keys[i-1].key, key.key) != 0 {
			ranks++
		}
		rankOf[key.position] = int32(ranks - 1)
	}
	return rankOf, ranks
}
