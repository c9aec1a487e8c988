export const CSS = `
[part=report] { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px }
[part=summary] strong { font-size: 18px; margin-inline-end: 8px }
[part=warning] { padding: 12px 16px; border: 1px solid var(--down); border-inline-start-width: 4px; border-radius: var(--radius) }
.pair { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)) }
.plots { column-gap: 40px; margin-top: 4px }
dt { flex-shrink: 0 }

form { display: flex; flex-wrap: wrap; align-items: end; gap: 10px; margin-bottom: 20px }
form div { flex: 1 1 100px; min-width: 0; max-width: 240px }
form div:has(#splitAt) { flex-basis: 200px }
form div:has(#days, #from, #to, #baseline) { flex-basis: 136px }
label { display: block; font-size: 12px; color: var(--muted); margin-bottom: 2px }
input, select { width: 100%; height: 34px; padding: 0 8px; font: inherit; color: inherit;
  background: var(--surface); border: 1px solid var(--border); border-radius: var(--radius) }
form button { color: var(--surface); background: var(--accent); border-color: transparent }

.reference { --tone: var(--muted) }
.unclear { --tone: var(--feedback-unclear, light-dark(#8a5a00, #e6b85c)) }
.worse { --tone: var(--down) }
.better, .noWorse { --tone: var(--up) }
.day, .arm { --tone: var(--accent) }
li { display: flex; align-items: baseline; gap: 4px 12px; padding: 5px 0 }
[part=sentence], [part=warning] { overflow-wrap: anywhere }
[part=verdict] { flex: none; min-width: 76px; padding: 1px 8px; font-size: 12px; font-weight: 600; text-align: center;
  color: var(--tone); border: 1px solid; border-radius: 12px }

figcaption { font-size: 12px; color: var(--muted); margin-bottom: 10px }
svg { display: block; width: 100%; height: 100%; overflow: visible }
text { font-size: 11px; fill: var(--muted) }
circle { fill: var(--tone); stroke: var(--surface) }
rect { fill: var(--accent) }
.grid { stroke: var(--border) }
.baseline { stroke: var(--muted); stroke-dasharray: 3 3 }
.interval { stroke: var(--tone); stroke-width: 2.5; stroke-linecap: round }
.day .interval { opacity: .3 }
text.number { fill: var(--surface); font-weight: 600 }
span.number { flex: none; width: 18px; font-size: 11px; font-weight: 600; line-height: 18px; text-align: center;
  color: var(--surface); background: var(--tone); border-radius: 9px }
.chart { height: 186px; padding: 6px 16px 24px 38px }
.rows { display: grid; grid-template-columns: fit-content(45%) 1fr; column-gap: 20px; min-height: 186px; padding: 0 14px 24px 0 }
.name { display: flex; align-items: center; gap: 8px; padding: 3px 0; line-height: 1.25; overflow-wrap: anywhere }
.name small { display: block; font-size: 12px; color: var(--muted) }
.track { position: relative }
.track svg { position: absolute }
.bars { display: grid; grid-template-columns: auto 1fr auto; align-items: center; gap: 6px 12px }
.bars svg { height: 12px }
.bars span:nth-child(3n) { text-align: end; font-variant-numeric: tabular-nums }

summary { width: fit-content; padding: 2px 0; font-size: 13px; color: var(--accent); cursor: pointer }
details div { max-height: 360px; margin-top: 8px; overflow: auto }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 6px 14px 6px 0; text-align: start; white-space: nowrap; border-bottom: 1px solid var(--border) }
thead th { font-weight: 500; color: var(--muted) }
[part=traffic] div { margin-block: 8px; overflow: auto }
[part=traffic] :is(th, td) { vertical-align: baseline }
[part=traffic] tbody th { min-width: 110px; white-space: normal; overflow-wrap: anywhere }
[part=traffic] small, [part=figures] small { display: block; font-size: 12px; font-weight: 400; color: var(--muted) }
[part=figures] { display: flex; flex-wrap: wrap; gap: 12px 24px; margin-block: 12px; font-size: 17px; font-weight: 600 }
[part=figures] p { flex: 1 0 auto; min-width: 110px }
[part=figures] ~ dl dt { flex-shrink: 1 }
@container (width < 480px) {
  li { flex-direction: column; padding: 6px 0 }
  [part=summary] strong { display: block }
  .rows { column-gap: 12px }
}`;
