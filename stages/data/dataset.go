package data

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/named"
)

// Dataset is the stage `dataset`.
var Dataset = stages.Define("dataset", "Loads a named dataset, or your own images from files.", dataset)

type datasetIn struct {
	Name  string `xp:"name" oneof:"mnist,fashion-mnist" doc:"a dataset that xp fetches once and checks"`
	Split string `xp:"split" default:"train" oneof:"train,test" doc:"which part of it"`
}

func dataset(ctx context.Context, w *stages.Work, in datasetIn) (imagesOut, error) {
	return result(named.ByName[in.Name].Load(ctx, w, in.Split))
}
