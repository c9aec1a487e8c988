import { PLOT_CSS, TABLE_CSS } from "./admin-styles.js";

export const CSS = `${PLOT_CSS}${TABLE_CSS}
[part=summary] strong { font-size: 18px; margin-inline-end: 8px }
.pair { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)) }
.plots { column-gap: 40px; margin-top: 4px }
dd small { display: block }
small a { white-space: nowrap }

[part=finding] { display: grid; grid-template-columns: 84px minmax(0, 1fr) 210px; align-items: baseline; gap: 2px 14px;
  padding: 12px 0; border-top: 1px solid var(--border) }
[part=finding] > div { grid-column: 2 }
[part=finding] [part=saving] { grid-area: 1 / 3 / span 2; text-align: end }
[part=saving] small { display: block }
[part=finding] h3 { font-size: 15px; font-weight: 600 }

text.number { fill: var(--surface); font-weight: 600 }
span.number { flex: none; width: 18px; font-size: 11px; font-weight: 600; line-height: 18px; text-align: center;
  color: var(--surface); background: var(--tone); border-radius: 9px }
.rows { display: grid; min-height: 186px; padding: 0 14px 24px 0 }
.rows li { display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 4fr); column-gap: 24px; border-bottom: 1px solid var(--border) }
.withCost li { grid-template-columns: minmax(0, 5fr) minmax(0, 4fr) minmax(0, 1.5fr) }
.name { display: flex; align-items: center; gap: 8px; padding: 6px 0; line-height: 1.35 }
.name small { display: block }
.track { position: relative; min-height: 20px }
.track svg { position: absolute }
.cost { align-self: center; height: 8px }
.cost rect { fill: var(--muted) }

.scores li { display: grid; grid-template-columns: 200px minmax(0, 1fr); gap: 4px 24px; padding: 10px 0; border-top: 1px solid var(--border) }
.scores li > :first-child { font-size: 17px; font-weight: 600 }
.scores small { display: block }
[part=figures] small { display: block }
[part=figures] { display: grid; grid-template-columns: repeat(auto-fill, minmax(140px, 1fr)); gap: 12px 24px;
  margin-block: 12px; font-size: 17px; font-weight: 600 }
@container (width >= 900px) { .plots:has(figure + figure) { grid-template-columns: 2fr 1fr } }
@container (width < 640px) {
  [part=summary] strong { display: block }
  [part=finding] { display: flex; flex-direction: column; gap: 4px }
  [part=finding] [part=saving] { text-align: start }
  [part=saving] small { display: inline }
  .scores li { grid-template-columns: minmax(0, 1fr) }
  .rows li { grid-template-columns: minmax(0, 1fr); padding-inline-start: 8px }
  .withCost li { grid-template-columns: minmax(0, 4fr) minmax(0, 1fr) }
  .name { grid-column: 1 / -1; margin-inline-start: -8px }
}`;
