all.txt: $(foreach i,$(shell seq $(POINTS)),b$(i).txt)
	cat $^ > $@

b%.txt: a%.txt
	cat $< > $@

a%.txt:
	echo $* > $@

.SECONDARY:
