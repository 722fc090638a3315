
// The filter of a sweep's points. It is a list of terms, all of which must hold. A term is NAME OPERATOR VALUE,
// or a word that some cell must contain. A cell is a list of forms, as in points.go.

class FilterMistake extends Error {}

const operatorPattern = /^\s*(!=|==|<=|>=|=|<|>|≠|≤|≥)\s*/;
const separators = /^[\s,]+/;
const plainOperators = { "==": "=", "≠": "!=", "≤": "<=", "≥": ">=" };
const orders = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

// parseFilter returns a test of a point's cells, or throws a FilterMistake.
function parseFilter(text, columns, points) {
  const tests = [];
  let rest = text.replace(separators, "");
  while (rest !== "") {
    const term = readComparison(rest, columns, points) ?? readWord(rest, columns);
    tests.push(term.test);
    rest = term.rest.replace(separators, "").replace(/^(and|&&)\s+/, "");
  }
  return (cells) => tests.every((test) => test(cells));
}

function readWord(text, columns) {
  const [word] = /^[^\s,]+/.exec(text);
  const unknown = /^([^\s,=!<>≠≤≥]*)\s*(?:!=|[=<>≠≤≥])/.exec(text);
  if (unknown) {
    const names = columns.map(({ name }) => name).join(", ");
    throw new FilterMistake(`There is no column “${unknown[1]}”. There are: ${names}.`);
  }
  const wanted = word.toLowerCase();
  const searched = columns.flatMap((column, c) => (column.constant ? [] : [c]));
  const contains = (forms) => forms.some((form) => form.toLowerCase().includes(wanted));
  return { test: (cells) => searched.some((c) => contains(cells[c])), rest: text.slice(word.length) };
}

// readComparison returns null unless the text begins with a column's name and an operator.
function readComparison(text, columns, points) {
  const beginsWith = (name, fold) =>
    fold(text).startsWith(fold(name)) && operatorPattern.test(text.slice(name.length));
  let c = columns.findIndex(({ name }) => beginsWith(name, (same) => same));
  if (c < 0) c = columns.findIndex(({ name }) => beginsWith(name, (any) => any.toLowerCase()));
  if (c < 0) return null;

  const column = columns[c];
  const cellOf = (cells) => column.constant ?? cells[c];
  const afterName = text.slice(column.name.length);
  const [written, sign] = operatorPattern.exec(afterName);
  const operator = plainOperators[sign] ?? sign;
  const afterOperator = afterName.slice(written.length);
  if (afterOperator === "") return { test: () => true, rest: "" }; // it is still being typed

  const { value, rest } = readValue(afterOperator, points.map(({ cells }) => cellOf(cells)[0]));
  const test = comparison(column, operator, value);
  return { test: (cells) => test(cellOf(cells)), rest };
}

// readValue takes text in quotes; or the longest that some cell shows, which may have spaces and commas; or a word.
function readValue(text, shown) {
  const quoted = /^"([^"]*)"|^'([^']*)'/.exec(text);
  if (quoted) return { value: quoted[1] ?? quoted[2], rest: text.slice(quoted[0].length) };
  const lower = text.toLowerCase();
  let length = /^[^\s,]*/.exec(text)[0].length;
  for (const cell of shown) {
    const fits = cell.length > length && lower.startsWith(cell.toLowerCase());
    if (fits && /^(?:[\s,]|$)/.test(text.slice(cell.length))) length = cell.length;
  }
  return { value: text.slice(0, length), rest: text.slice(length) };
}

// comparison returns a test of one cell. A number equals a value either as it is shown or with all its digits.
function comparison(column, operator, value) {
  const number = numberOf(value);
  const lower = value.toLowerCase();
  const isOrder = operator in orders;
  if (isOrder && !column.numeric) {
    throw new FilterMistake(`${column.name} is not a column of numbers, so only = and != apply to it.`);
  }
  if (column.numeric && Number.isNaN(number) && (isOrder || !["", "nan"].includes(lower))) {
    throw new FilterMistake(`${column.name} is a column of numbers, and “${value}” is not one.`);
  }
  if (isOrder) return (forms) => orders[operator](numberOf(forms.at(-1)), number);

  const matches = (form) => form.toLowerCase() === lower || (column.numeric && standsFor(number, form));
  return (forms) => forms.some(matches) === (operator === "=");
}

// standsFor reports whether a number is a cell's, or is that cell as the page's sentences round it.
function standsFor(number, form) {
  if (/^-?\d{16,}$/.test(form)) return false; // such integers differ though their floats are equal
  const exact = numberOf(form);
  return number === exact || (!Number.isInteger(number) && number === Number(exact.toPrecision(6)));
}
