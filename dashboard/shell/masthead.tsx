import type { Session } from "../../shared/api/schemas.js";
import { signOut } from "../api/token.js";
import { useObservable } from "./observable.js";
import { switchTheme, theme } from "./theme.js";

export function Masthead({ session, section }: { session: Session | undefined; section: string }) {
  const themeName = useObservable(theme);
  const link = (name: string, text: string) => (
    <a href={`#/${name}`} aria-current={name === section ? "page" : undefined}>
      {text}
    </a>
  );
  const other = themeName === "dark" ? "light" : "dark";
  return (
    <header class="masthead">
      <div>
        <a class="brand" href="#/">
          <img src="icon.svg" width="26" height="26" alt="" />
          stargrid
        </a>
        {session && session.role !== "worker" && (
          <nav aria-label="Views">
            {link("grids", "Grids")}
            {link("pipeline", "Pipeline")}
            {session.role === "control" && link("submit", "Submit")}
          </nav>
        )}
        <div class="row tight push">
          {session && (
            <span class="hint wide-only" title={`stargrid ${session.version}`}>
              Project {session.project}
            </span>
          )}
          {session?.role === "read" && <span class="state pill">read-only</span>}
          <button
            type="button"
            class="quiet"
            aria-label={`Use the ${other} theme`}
            title={`Use the ${other} theme`}
            onClick={switchTheme}
          >
            <svg width="16" height="16" viewBox="-8 -8 16 16" aria-hidden="true">
              <circle r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
              <path d="M0-6.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
            </svg>
          </button>
          {session && (
            <button type="button" class="quiet" onClick={() => signOut()}>
              Sign out
            </button>
          )}
        </div>
      </div>
    </header>
  );
}
