import { list } from "../api/admin";
import { Field } from "../ui/form";
import { moment, rounded } from "../ui/format";
import { Panel } from "../ui/panel";
import { explain } from "../ui/refusals";
import { type Command, Commands, tell } from "./commands";
import { usePolled } from "./polled";

const changeSecret: Command = {
  verb: "Change the secret",
  hint: "Every key that there is now, this page’s too, is revoked when the overlap ends. Make new keys before then.",
  fields: <Field label="Overlap" name="overlap" defaultValue="24h" required />,
  isFinal: true,
  give: (values) => tell("change_secret", values),
};

const retireSecret: Command = {
  verb: "Retire the old secret",
  hint: "Every key from before the change is revoked now. If this page’s is one, it is signed out.",
  isFinal: true,
  give: (values) => tell("retire_secret", values),
};

export function Secret() {
  const [secret, error] = usePolled(() => list("secret"), 5000);
  const until = secret?.previous_until;
  const tools = secret && (
    <Commands
      text={until ? "Retire" : "Change"}
      title="Master secret"
      commands={[until ? retireSecret : changeSecret]}
    />
  );
  return (
    <Panel title="Master secret" area="third" tools={tools}>
      {error !== undefined && <p class="outdated">{explain(error)}</p>}
      {secret && (
        <dl class="facts">
          <dt>Generation</dt>
          <dd>{secret.generation}</dd>
          <dt>The one before</dt>
          <dd class={until ? "warning" : undefined}>
            {until ? `Works until ${moment(Date.parse(until))} UTC` : "None works"}
          </dd>
          <dt>Keys to replace</dt>
          <dd>{rounded(secret.old_keys)}</dd>
        </dl>
      )}
    </Panel>
  );
}
