import { list } from "../api/admin";
import { credentials } from "../api/credentials";
import { SignInButton } from "../sign-in";
import { explain } from "../ui/refusals";
import { Accounts } from "./accounts";
import { Auctions } from "./auctions";
import { AuditTrail } from "./audit";
import { Faults } from "./faults";
import { Fees } from "./fees";
import { Health } from "./health";
import { Markets } from "./markets";
import { Perpetuals } from "./perpetuals";
import { usePolled } from "./polled";
import { Reset, Scenarios } from "./scenarios";
import { Secret } from "./secret";

function Console() {
  const [status, error] = usePolled(() => list("status"), 1000);
  if (!status) {
    return (
      <main class="blank">
        {error !== undefined && <p>{`This view needs an admin’s key, on the admin port. ${explain(error)}`}</p>}
      </main>
    );
  }
  return (
    <main class="operate">
      {error !== undefined && <p class="outdated">{`These figures are old. ${explain(error)}`}</p>}
      <Health status={status} />
      {status.mode !== "venue" && <Scenarios />}
      {status.mode !== "venue" && <Reset mode={status.mode} />}
      {status.mode !== "venue" && <Faults />}
      <Markets />
      <Auctions />
      <Perpetuals />
      <Accounts />
      <Fees />
      <Secret />
      <AuditTrail />
    </main>
  );
}

export function OperateView() {
  if (credentials.value) return <Console key={credentials.value.key} />;
  return (
    <main class="blank">
      <p>This view needs an admin’s key.</p>
      <SignInButton>Sign in to operate</SignInButton>
    </main>
  );
}
