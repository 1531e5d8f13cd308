import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import type { Session } from "../../shared/api/schemas.js";
import { messageOf } from "../../shared/runtime/errors.js";
import { json, outage } from "../api/request.js";
import { token } from "../api/token.js";
import { useAnswer } from "../api/use-answer.js";
import { GridPage } from "../grid/grid-page.js";
import { GridsPage } from "../grids/grids-page.js";
import { PipelinePage } from "../pipeline/pipeline-page.js";
import { PointPage } from "../point/point-page.js";
import { SubmitPage } from "../submit/submit-page.js";
import { Toast } from "../widgets/action.js";
import { Awaited, Card, Empty, Notice } from "../widgets/card.js";
import { pointOf, usePath } from "./address.js";
import { Masthead } from "./masthead.js";
import { useObservable } from "./observable.js";
import { MayControl } from "./session.js";
import { SignIn } from "./sign-in.js";

export function App() {
  const currentToken = useObservable(token);
  const outageReason = useObservable(outage);
  const session = useAnswer(currentToken ?? undefined, (signal) => json<Session>("session", { signal }));
  const path = usePath();
  const place = path.join("/");
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [place]);

  function content() {
    if (currentToken === null) return <SignIn />;
    if (!session.value) return <Awaited answer={session} what="the project" />;
    if (session.value.role === "worker")
      return (
        <SignIn reason="That is the workers' token. The dashboard needs the read or the control token." />
      );
    return <Page key={place} path={path} />;
  }
  return (
    <MayControl.Provider value={session.value?.role === "control"}>
      <Masthead session={session.value} section={path[0] ?? "grids"} />
      <main ref={main} tabIndex={-1}>
        {outageReason && session.value && (
          <div class="outage">
            <Notice tone="error">
              <b>Disconnected.</b> {outageReason} What you see may be out of date; the page keeps trying.
            </Notice>
          </div>
        )}
        {content()}
      </main>
      <Toast view={`${place} ${currentToken}`} />
    </MayControl.Provider>
  );
}

function Page({ path: [section = "grids", grid, point] }: { path: string[] }) {
  const [error] = useErrorBoundary();
  if (error) return <Awaited answer={{ error: messageOf(error) }} what="this view" />;
  if (section === "grids" && grid && point) return <PointPage grid={grid} point={pointOf(point)} />;
  if (section === "grids") return grid ? <GridPage name={grid} /> : <GridsPage />;
  if (section === "pipeline") return <PipelinePage />;
  if (section === "submit") return <SubmitPage from={grid} />;
  return (
    <Card>
      <Empty title="There is no view at this address">
        <a href="#/">Go to the grids</a>
      </Empty>
    </Card>
  );
}
