import { python } from "@codemirror/lang-python";
import { HighlightStyle, StreamLanguage, syntaxHighlighting, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightWhitespace } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--keyword)" },
  { tag: tags.string, color: "var(--text)" },
  { tag: tags.number, color: "var(--number)" },
  { tag: tags.comment, color: "var(--faint)" },
  { tag: [tags.function(tags.variableName), tags.labelName], color: "var(--accent)" },
]);

const assemblyWords: [form: RegExp, style: string][] = [
  [/^(;|#(?!define|alloc|array)).*/, "comment"],
  [/^"[^"]*"/, "string"],
  [/^[@!]\S+|^\w+:/, "labelName"],
  [/^-?\d+\b/, "number"],
  [/^\S+/, "variableName"],
];

function readAssemblyWord(stream: StringStream): string | null {
  if (stream.eatSpace()) return null;
  return assemblyWords.find(([form]) => stream.match(form))?.[1] ?? null;
}

const assembly = StreamLanguage.define({ token: readAssemblyWord });

export function languageOf(name: string): Extension {
  if (/\.ws$/i.test(name)) return highlightWhitespace();
  if (/\.bf?$/i.test(name)) return EditorView.lineWrapping;
  return [syntaxHighlighting(colours), /\.(cs4|click4|nzasm|png)$/i.test(name) ? assembly : python()];
}
