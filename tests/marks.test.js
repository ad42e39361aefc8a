import { expect, test } from "vitest";
import {
  languageOf,
  MarkError,
  planJob,
  readBlock,
  readSettings,
  readSource,
  withAttributes,
} from "../js/marks.ts";

const settingsOf = (options) => readSettings(readBlock(`# dagling: ${options}\npass`).attributes);
const attributesOf = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));

test("a marker is taken off the code, however the file was saved", () => {
  const block = { code: "a = 1\n\nb = 2", attributes: { autoplay: "" }, markerLines: 2 };
  expect(readBlock("# dagling: autoplay\n\na = 1\n\nb = 2\n")).toEqual(block);
  expect(readBlock("\uFEFF#dagling:autoplay\r\n\r\na = 1\r\n\r\nb = 2")).toEqual(block);
  expect(readBlock("# dagling\n# dagling: autoplay\na = 1\n\nb = 2")).toEqual(block);
});

test.each([
  ["print(1)", {}],
  ["# dagling runs this in the page\nprint(1)", {}],
  ['# dagling fails on a 3" disk\nprint(1)', {}],
  ["print(1)\n# dagling", {}],
  ["# Dagling counts words\nprint(1)", {}],
  ["# dangling nodes have no links\nprint(1)", {}],
  ["# Dagling", { language: "sh" }],
  ["# dagling: what it is\n\nA heading.", { language: "markdown" }],
  ["# dagling\nnpm install dagling", { language: "sh" }],
])("%j is not marked", (text, context) => {
  expect(readBlock(text, context)).toBeUndefined();
});

test.each([
  "# dagling autplay",
  "# dagling Autoplay",
  "# dagling autoplay,readonly",
  "# dagling read-only",
  "# dagling - autoplay",
  "# dagling; autoplay",
  "# Dagling",
  "// DAGLING: label=A",
  "# dalging",
  "# dagling.",
  "## dagling",
  "#: dagling",
  "/* dagling: autoplay */",
  "# dagling\n# Dagling: readonly",
])("the misspelled marker %j is an error", (marker) => {
  expect(() => readBlock(`${marker}\npass`)).toThrow(MarkError);
});

test("a title comment is code where no marker is needed", () => {
  const code = "# Dagling\npass";
  expect(readBlock(code, { marked: true }).code).toBe(code);
  expect(readSource(Buffer.from(code), { src: "a.py" }).code).toBe(code);
});

test("a class can mark a block, and its fence gives the language", () => {
  expect(readBlock("x", { language: "Py", marked: true })).toEqual({
    code: "x",
    attributes: { language: "python" },
    markerLines: 0,
  });
});

test("values may be bare, quoted or JSON with spaces in it", () => {
  expect(
    settingsOf(
      `readonly autoplay=false panels=graph,output label="It's \\"a\\" ]" picture=a.svg?x=1 ` +
        `options={"containers": 2, "faults": [{"kind": "a b"}]} faults=[{"kind": "c]"}]`,
    ),
  ).toMatchObject({
    readonly: true,
    autoplay: false,
    breakable: false,
    panels: ["graph", "output"],
    label: `It's "a" ]`,
    picture: "a.svg?x=1",
    options: { containers: 2, faults: [{ kind: "a b" }, { kind: "c]" }] },
  });
});

test.each([
  ["autoply", 'there is no option "autoply". The options are autoplay,'],
  ["panels=graph,log", 'there is no panel "log"'],
  ["panels", "panels needs a value"],
  ["autoplay=no", 'autoplay is true or false, not "no"'],
  ['label="open', "a quote that is never closed"],
  ["options={containers: 2}", "options is not JSON"],
  ["options=[]", "options is a JSON object"],
  ["faults=[{", "faults is not JSON"],
  ['options={"containers": 1} options={"seed": 2}', "options is given twice"],
  ["picture=http://", '"http://" is not a path or an address'],
  ["language=rust", 'not "rust"'],
  ["src=a.py history=b.json", "give one"],
  ["inputs=a/x.txt,b/x.txt", "the same file name"],
])("%s is refused", (options, message) => {
  const plan = () => planJob("", settingsOf(options));
  expect(plan).toThrow(MarkError);
  expect(plan).toThrow(message);
});

test("a language that is not declared is told from the code", () => {
  const codes = [' {"vertices": []}', "const a = 1;\nexport default () => a;", "print({})"];
  expect(codes.map((code) => languageOf(code, {}))).toEqual(["json", "javascript", "python"]);
});

test("a job reads inputs by file name, and the last as input.txt", () => {
  expect(planJob("", settingsOf("src=jobs/count.mjs?v=2 inputs=a.txt,../data/b.txt"))).toEqual({
    language: "javascript",
    file: "count.mjs",
    options: {},
    inputs: new Map([
      ["a.txt", "a.txt"],
      ["b.txt", "../data/b.txt"],
    ]),
    mainInputName: "b.txt",
  });
});

test("an input's name is as it is on disk", () => {
  const { inputs } = planJob("", settingsOf("inputs=d/input.txt,d/my%20file.txt,100%.txt"));
  expect([...inputs.keys()]).toEqual(["input.txt", "my file.txt", "100%.txt"]);
  expect(inputs.get("input.txt")).toBe("d/input.txt");
});

test("inputs and faults add up, over a marker's lines and an element's attributes", () => {
  const { attributes } = readBlock(
    '# dagling: inputs=a faults=[{"task": 1}] label=A\n# dagling: inputs=b faults={"task": 2}\npass',
  );
  const own = attributesOf({ inputs: "a,c", faults: '[{"task": 3}]', label: "B" });
  expect(readSettings(withAttributes(attributes, own))).toMatchObject({
    inputs: ["a", "b", "c"],
    options: { faults: [{ task: 1 }, { task: 2 }, { task: 3 }] },
    label: "B",
  });
});

test.each(["input", "fault", "option", "panel", "scr", "lable", "read-only", "auto_play"])(
  "the attribute %s is refused",
  (name) => {
    expect(() => withAttributes({}, [{ name, value: "" }])).toThrow(`no option "${name}"`);
  },
);

test("the page's and a framework's attributes are left alone", () => {
  const names = `id class style title lang slot part role inert hidden is key ref name data-src
    aria-label :src [src] x-src v-cloak _ngcontent-c1 client:load onclick`.split(/\s+/);
  const others = names.map((name) => ({ name, value: "x" }));
  expect(withAttributes({}, others)).toEqual({});
});

test.each(["# dagling readonly", "#  dagling : readonly", '# dagling label="A b" readonly'])(
  "%s is a marker",
  (marker) => {
    expect(readBlock(`${marker}\npass`)).toMatchObject({
      code: "pass",
      attributes: { readonly: "" },
    });
  },
);

test("code loses the indent that all its lines share", () => {
  expect(readBlock("\n    if a:\n\n      b\n  ", { marked: true }).code).toBe("if a:\n\n  b");
});

test.each([
  ['// A count\n{"vertices": []}', "json"],
  ["const job = () => 1;\nexport { job as default };", "javascript"],
  ["const job = 1;", "javascript"],
])("under a // marker, %j is %s", (text, language) => {
  const { code, attributes } = readBlock(`// dagling\n${text}`);
  expect(languageOf(code, readSettings(attributes))).toBe(language);
});

test("a src file's marker gives options, under the page's, and stays unless it is in JSON", () => {
  const text = "# dagling: readonly label=A\npass";
  expect(readSource(Buffer.from(text), { src: "a.py", label: "B" })).toMatchObject({
    code: text,
    settings: { readonly: true, label: "B" },
  });
  expect(readSource(Buffer.from("\uFEFF// dagling\r\n{}\r\n"), { src: "a.json" }).code).toBe("{}");
});

test.each(["latin1", "utf16le"])("a src file in %s is refused", (encoding) => {
  const bytes = Buffer.from('print("café")', encoding);
  expect(() => readSource(bytes, { src: "a.py" })).toThrow("a.py is not UTF-8 text");
});
