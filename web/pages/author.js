import { AgentFeedback } from "../src/agent-feedback.js";
import { h } from "../src/dom.js";
import { byId, parameters, signIn } from "./page.js";

const AGENTS = ["research", "writing"];

const element = new AgentFeedback();
element.fetch = signIn();
const user = byId("user").value;
element.agentId = parameters.get("agent") ?? AGENTS[user === "user-2" ? 1 : 0];

byId("page").append(element);
byId("chat").setAttribute("href", `./?user=${user}`);
byId("console").setAttribute("href", `/as/${user}/api/admin/feedback/console`);
for (const agent of AGENTS) {
  const current = agent === element.agentId ? "page" : null;
  const href = `?${new URLSearchParams({ user, agent })}`;
  byId("agents").append(h("a", { href, "aria-current": current }, agent));
}
