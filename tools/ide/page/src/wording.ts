// The compiler speaks of flags. The page has controls.

const labels: Record<string, string> = {
  "int-bits": "Integer bits",
  "max-size": "Size limit",
  "max-steps": "Step limit",
  "max-tape": "Tape limit",
  "strict-ram": "Strict RAM",
  eof: "End of input",
};

export function labelOf(option: string): string {
  return labels[option] ?? option[0].toUpperCase() + option.slice(1).replaceAll("-", " ");
}

/** `options` are the names of all that have a control. */
export function namingControls(message: string, options: string[]): string {
  return message.replace(/(?<![\w`-])--([a-z][a-z-]*)(?:=(\w+))?/g, (flag, name: string, value?: string) => {
    if (name === "target") return value ? `the target ${value}` : "the target";
    if (name === "stats") return "the Size tab";
    return options.includes(name) ? `“${labelOf(name)}${value ? `: ${value}` : ""}” in Options` : flag;
  });
}
