params:
  points: 1000

stages:
  write:
    use: command
    run: echo $i > a.txt
    outputs: {a: a.txt}
  copy:
    use: command
    run: cat "$a" > b.txt
    inputs: {a: write}
    outputs: {b: b.txt}

sweep:
  grid:
    i: ${1..points}

summary:
  gather:
    use: command
    run: cd "$parts" && cat * > "$OLDPWD/all.txt"
    inputs: {parts: copy}
    outputs: {all: all.txt}
