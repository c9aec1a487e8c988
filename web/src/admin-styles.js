// What the admin elements' styles share.

export const CARD_CSS = `
:host {
  --surface: var(--feedback-surface, light-dark(#fff, #1b1f27));
  display: block; container-type: inline-size; font-size: 14px; line-height: 1.5;
}
h1, h2, h3, p, ul, ol, dl, dd, figure { margin: 0; padding: 0 }
h2 { font-size: 16px }
ul, ol { list-style: none }
h1, h2, p, li, dt, dd { overflow-wrap: anywhere }
a { color: var(--accent); text-underline-offset: 2px }
small { font-size: 12px; font-weight: 400; color: var(--muted) }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px }
.stack:focus { outline: none }
.stack[aria-busy=true] { opacity: .5 }
[part~=card] {
  display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; gap: 12px; padding: 20px;
  background: var(--surface); border: 1px solid var(--border); border-radius: calc(var(--radius) * 1.5);
}
[part=warning], [part=unapplied] { padding: 12px 16px; border: 1px solid var(--down); border-inline-start-width: 4px; border-radius: var(--radius) }
[part=links] { display: flex; flex-wrap: wrap; gap: 0 20px }
[part=links] > * { padding-block: 2px }
[part=headline] { color: var(--muted) }
[part=headline] strong { color: CanvasText; font-size: 32px; line-height: 1.1; letter-spacing: -.02em }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
.pair { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)) }
.unfolded { gap: 8px; padding-top: 4px }
h2 small { margin-inline-start: 8px; font-size: 13px }
.muted, dt { color: var(--muted) }
dt small { display: block }
dl div { display: flex; justify-content: space-between; gap: 16px; padding: 6px 0; border-top: 1px solid var(--border) }
dt { flex-shrink: 0; max-width: 55% }
dd { text-align: end }
button { font: inherit; font-weight: 600; height: 34px; padding: 0 14px; color: var(--accent); background: none;
  border: 1px solid var(--border); border-radius: var(--radius); cursor: pointer }
summary { width: fit-content; padding: 3px 0; font-size: 13px; color: var(--accent); cursor: pointer }
[part~=state] { display: grid; justify-items: start; gap: 8px }
[role=alert] { color: var(--down) }

.reference { --tone: var(--muted) }
.unclear, .slightlyWorse, .wait { --tone: var(--feedback-unclear, light-dark(#8a5a00, #e6b85c)) }
.worse, .rollBack, .down { --tone: var(--down) }
.better, .noWorse, .keep, .up { --tone: var(--up) }
.arm { --tone: var(--accent) }
[part=verdict] { display: inline-block; min-width: 84px; padding: 1px 8px; font-size: 12px; font-weight: 600;
  text-align: center; white-space: nowrap; color: var(--tone); border: 1px solid; border-radius: 12px }
@container (width < 480px) { [part~=card] { padding: 16px 14px } }`;

export const FORM_CSS = `
form, form .fields { display: flex; flex-wrap: wrap; align-items: end; gap: 10px }
form { margin-bottom: 16px }
.field { flex: 1 1 140px; min-width: 0; max-width: 240px }
form details { flex-basis: 100% }
form .fields { margin-top: 6px }
label { display: block; font-size: 12px; color: var(--muted); margin-bottom: 2px }
input, select { width: 100%; height: 34px; padding: 0 8px; font: inherit; color: inherit;
  background: var(--surface); border: 1px solid var(--border); border-radius: var(--radius) }
form p { flex-basis: 100% }
[part=unapplied] { padding-block: 6px; border-color: var(--accent) }
[aria-invalid=true] { border-color: var(--down) }
[part=fault] { margin-top: 2px; font-size: 12px; color: var(--down) }
form:has([part=fault]), .fields:has([part=fault]) { align-items: start }
form:has([part=fault]) > button { margin-top: 20px }
[part=age] { margin: -8px 0 8px; font-size: 12px; text-align: end; color: var(--muted) }
[part=age] button { height: 24px; padding: 0 6px; border: 0 }
form button { color: var(--surface); background: var(--accent); border-color: transparent }
form [type=reset] { margin-inline-start: 8px; color: var(--accent); background: none; border-color: var(--border) }`;

export const PLOT_CSS = `
figcaption { font-size: 12px; color: var(--muted); margin-bottom: 10px }
svg:not(svg svg) { display: block; width: 100%; height: 100%; overflow: visible }
text { font-size: 11px; fill: var(--muted) }
circle { fill: var(--tone); stroke: var(--surface) }
rect { fill: var(--accent) }
.grid { stroke: var(--border) }
.baseline { stroke: var(--muted); stroke-dasharray: 3 3 }
.interval { stroke: var(--tone); stroke-width: 2.5; stroke-linecap: round }
.curve polygon { fill: var(--tone); opacity: .14 }
.curve polyline { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke }
.curve.reference polyline { stroke-dasharray: 5 3 }
.key { display: inline-block; margin-inline-start: 12px; overflow-wrap: anywhere }
.dense circle { stroke: none }
.key::before { content: ""; display: inline-block; width: 16px; margin: 0 6px 3px 0; border-top: 2px solid var(--tone) }
.key.reference::before { border-top-style: dashed }
.chart { container-type: inline-size; height: 186px; padding: 6px 16px 24px 50px }
.chart .zero { stroke: var(--muted) }
.chart .limit { stroke: var(--down); stroke-dasharray: 3 3 }
.chart .margin { fill: var(--down) }
@container (width < 520px) { .spare { display: none } }
.bars rect { fill: var(--tone) }
.bars { display: grid; grid-template-columns: auto minmax(24px, 1fr) auto; align-items: center; gap: 6px 12px }
.bars svg { height: 12px }
.bars span:nth-child(3n) { text-align: end; font-variant-numeric: tabular-nums }
.bars a { display: inline-block; min-width: 24px }`;

// On a phone a row becomes a block, so that a name and its figures show together.
export const TABLE_CSS = `
.scrolling { margin-block: 8px; overflow: auto }
details .scrolling { max-height: 420px }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 6px 14px 6px 0; text-align: start; vertical-align: baseline; border-bottom: 1px solid var(--border) }
thead th { font-weight: 500; color: var(--muted) }
tbody th { min-width: 110px; overflow-wrap: anywhere }
td small { display: block }
@container (width < 720px) {
  thead { position: absolute; clip-path: inset(50%); width: 1px; height: 1px; overflow: hidden }
  .scrolling { position: relative }
  table, tbody { display: block }
  tbody tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(88px, 1fr)); gap: 4px 10px;
    padding: 8px 0; border-bottom: 1px solid var(--border) }
  tbody th { grid-column: 1 / -1 }
  th, td { padding: 0; border: 0 }
  td.long { grid-column: span 2 }
  td::before { content: attr(data-column) / ""; display: block; overflow-wrap: anywhere; font-size: 11px; color: var(--muted) }
}`;
