/** Builds elements. Strings only ever become text nodes and attribute values, never markup. */

type Attributes = Record<string, string | number>;
type Child = Node | string;

function fill<T extends Element>(element: T, attributes: Attributes, children: Child[]): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function button(attributes: Attributes, onClick: () => void, ...children: Child[]) {
  const element = html('button', { type: 'button', ...attributes }, ...children);
  element.addEventListener('click', onClick);
  return element;
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return html('section', { 'aria-label': title }, html('h2', {}, title), ...children);
}

/** The terms and values of a description list. */
export function definitions(rows: readonly (readonly [string, Child])[]): HTMLElement[] {
  return rows.flatMap(([term, value]) => [html('dt', {}, term), html('dd', {}, value)]);
}

/** About four significant digits, whatever the magnitude. */
export function quantity(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude === 0) return '0';
  if (magnitude >= 1e6 || magnitude < 1e-4) return value.toExponential(2);
  return magnitude >= 1000 ? value.toFixed(0) : value.toPrecision(magnitude < 0.01 ? 2 : 4);
}

export function signed(value: number, digits: number): string {
  const text = Math.abs(value).toFixed(digits);
  return Number(text) === 0 ? text : (value < 0 ? '−' : '+') + text;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
