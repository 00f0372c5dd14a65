export function byId<T extends HTMLElement = HTMLButtonElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Strings become text nodes, so nothing from a file is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (string | Node)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(id: string, text: string): void {
  byId(id).textContent = text;
}

export function setList(id: string, items: string[]): void {
  byId(id).replaceChildren(...items.map((item) => element("li", {}, item)));
}

export function setChoices(id: string, names: string[], chosen = 0): void {
  byId(id).replaceChildren(
    ...names.map((name, index) => element("option", { selected: index === chosen, value: name }, name)),
  );
}

/** Draws at the width that the page has room for, so that text keeps its size on a phone. */
export function setPlot(id: string, draw: (width: number) => Element): void {
  byId(id).replaceChildren(draw(Math.min(document.body.clientWidth - 66, 900)));
}
