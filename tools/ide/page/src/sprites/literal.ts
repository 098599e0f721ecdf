// Finds the pixels of a sprite in the source, however its string is written.
import { ensureSyntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";

/** A character of the string's value, and where it is spelled. */
export interface Character {
  value: string;
  from: number;
  to: number;
}

export interface Sprite {
  width: number;
  height: number;
  pixels: Character[];
}

const blanks: Record<string, string> = { n: "\n", r: "\r", t: "\t", v: "\v", f: "\f", "\n": "" };
const spellings = /\\(?:x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8}|[0-7]{1,3}|[^])|[^]/gi;

function valueOf(spelling: string): string {
  if (spelling.length === 1) return spelling;
  const code = /^\\[0-7]/.test(spelling) ? parseInt(spelling.slice(1), 8) : parseInt(spelling.slice(2), 16);
  return code < 128 ? String.fromCharCode(code) : (blanks[spelling[1]] ?? spelling);
}

function charactersOf(literal: string, start: number): Character[] {
  const [opening, prefix, quote] = /^(\w*)("""|'''|"|')/.exec(literal) ?? ["", "", ""];
  const body = literal.slice(opening.length, literal.length - quote.length);
  return [...body.matchAll(/r/i.test(prefix) ? /[^]/g : spellings)].map(({ 0: spelling, index }) => {
    const from = start + opening.length + index;
    return { value: valueOf(spelling), from, to: from + spelling.length };
  });
}

/** The literals that are joined to make the argument. Nothing if anything else has a part in it. */
function literalsIn(node: SyntaxNode, state: EditorState): SyntaxNode[] | undefined {
  if (node.name === "String" || node.name === "FormatString") return [node];
  if (node.name === "Comment" || /^[(),+]$/.test(state.sliceDoc(node.from, node.to))) return [];
  if (!["ArgList", "ContinuedString", "ParenthesizedExpression", "BinaryExpression"].includes(node.name)) return undefined;
  const literals = [];
  for (let child = node.firstChild; child; child = child.nextSibling) {
    const isKeyword = child.name === "AssignOp" || child.nextSibling?.name === "AssignOp";
    const inner = isKeyword ? [] : literalsIn(child, state);
    if (!inner) return undefined;
    literals.push(...inner);
  }
  return literals;
}

function spriteOf(characters: Character[]): Sprite | undefined {
  const text = characters.map(({ value }) => value).join("");
  const rows = text.trim().split(/\s+/);
  if (!rows.every((row) => /^[.\da-f]+$/i.test(row) && row.length === rows[0].length)) return undefined;
  return { width: rows[0].length, height: rows.length, pixels: characters.filter(({ value }) => value.trim()) };
}

/** That of the call of `sprite` around the position, or of a variable's string that the position is in. */
export function spriteAt(state: EditorState, position: number): Sprite | undefined {
  const tree = ensureSyntaxTree(state, state.doc.length);
  const callsSprite = ({ name, firstChild }: SyntaxNode) => name === "CallExpression" && /(^|\.)sprite$/.test(state.sliceDoc(firstChild?.from, firstChild?.to));
  for (const side of [1, -1] as const)
    for (let node = tree?.resolveInner(position, side) ?? null; node; node = node.parent) {
      if (!callsSprite(node) && node.name !== "AssignStatement") continue;
      const literals = node.lastChild && literalsIn(node.lastChild, state);
      const sprite = literals && spriteOf(literals.flatMap(({ from, to }) => charactersOf(state.sliceDoc(from, to), from)));
      if (sprite) return sprite;
    }
  return undefined;
}
