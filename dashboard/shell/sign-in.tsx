import { signIn, signInError } from "../api/token.js";
import { Card, Notice } from "../widgets/card.js";
import { useTitle } from "./address.js";
import { useObservable } from "./observable.js";

export function SignIn({ reason }: { reason?: string }) {
  useTitle("Sign in");
  const why = useObservable(signInError) ?? reason;
  return (
    <form
      class="sign-in"
      onInput={() => signInError.set(undefined)}
      onSubmit={(event) => {
        event.preventDefault();
        signIn(`${new FormData(event.currentTarget).get("token")}`.trim().replace(/.*#token=/, ""));
      }}
    >
      <Card>
        <h1>Sign in</h1>
        <p class="muted">
          Open the link that <code>stargrid up</code> or <code>stargrid serve</code> printed, or paste a token
          here.
        </p>
        {why && <Notice tone="error">{why}</Notice>}
        <div class="fields">
          <label>
            Token
            <input name="token" type="password" autocomplete="off" required />
          </label>
        </div>
        <button type="submit" class="primary">
          Sign in
        </button>
      </Card>
    </form>
  );
}
