import { useNavigate, useSearchParams } from 'react-router';
import type { CheckMethod, CheckView } from '#schemas';
import { post } from '../api/http.js';
import { useWrite } from '../api/queries.js';
import { Field, submitting, type Values } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { Failure } from '../ui/states.js';
import { CheckSections, ForWriters } from './frame.js';
import { METHOD_FORMS, METHODS } from './methods.js';

function MethodFields({ method }: { method: CheckMethod }) {
  const navigate = useNavigate();
  const { fields, requestOf = (values: Values) => values } = METHOD_FORMS[method];
  const run = useWrite(async (values: Values) => {
    // A file field that was left alone gives a file with no name.
    const { file } = values as { file?: File };
    const request = await requestOf(values, file?.name ? file : undefined);
    const { id } = await post<CheckView>('/v1/checks', { method, ...request });
    await navigate(`/checks/${id}`);
  });
  return (
    <form className="stack" onSubmit={submitting(run.mutate)}>
      {fields.map((field) => (
        <Field key={field.name} {...field} />
      ))}
      {run.error && <Failure error={run.error} />}
      <div className="row">
        <button className="primary" disabled={run.isPending}>
          {run.isPending ? 'Checking…' : 'Run the check'}
        </button>
      </div>
    </form>
  );
}

export function RunCheckPage() {
  const [search, setSearch] = useSearchParams();
  const method = METHODS.find((each) => each === search.get('method')) ?? 'arithmetic';
  return (
    <>
      <CheckSections />
      <Page
        title="Run a check"
        lead="The verdict goes in the public log. The text stays private to you and the operator."
      >
        <ForWriters>
          <div className="columns">
            <Card>
              <Field
                name="method"
                label="Method"
                options={METHODS}
                required
                hint={METHOD_FORMS[method].about}
                value={method}
                onChange={({ target }) =>
                  setSearch({ method: (target as HTMLSelectElement).value }, { replace: true })
                }
              />
              <MethodFields key={method} method={method} />
            </Card>
          </div>
        </ForWriters>
      </Page>
    </>
  );
}
