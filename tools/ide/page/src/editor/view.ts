import { EditorView, GutterMarker } from "@codemirror/view";
import { byId } from "../dom";

export const view = new EditorView({ parent: byId("editor") });

export class Label extends GutterMarker {
  constructor(readonly text: string) {
    super();
  }

  eq(other: Label): boolean {
    return other.text === this.text;
  }

  toDOM(): Node {
    return document.createTextNode(this.text);
  }
}
