/**
 * Children that are strings become text nodes, so no value can turn into markup.
 * @type {<E extends Element>(element: E, attributes: Record<string, unknown>, children?: unknown[]) => E}
 */
export const fill = (element, attributes, children = []) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) element.removeAttribute(name);
    else element.setAttribute(name, `${value}`);
  }
  for (const child of children.flat(9)) {
    if (child) element.append(child instanceof Node ? child : `${child}`);
  }
  return element;
};

/** @type {(tag: string, attributes?: Record<string, unknown>, ...children: unknown[]) => HTMLElement} */
export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Record<string, unknown>, ...children: unknown[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
