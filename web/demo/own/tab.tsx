import type { VNode } from 'preact';

import { Evaluation } from '../../results/evaluation.js';
import { Notes } from '../../results/parts.js';
import { formatCount } from '../../ui/numbers.js';
import { Button } from '../button.js';
import { FitForm, FitProgress, trainingStatus } from '../fit-form.js';
import { fitOf } from '../fit.js';
import { isBusy } from '../job.js';
import { ModelCard, TrustCard } from '../model-cards.js';
import { Problem } from '../problem.js';
import { changeOwn, state } from '../state.js';
import { FilesCard } from './files.js';
import { library, markSaved } from './library.js';
import type { OwnState } from './state.js';
import { fitUnderWay, studyOf, trainingReading, type OwnStudy } from './study.js';

interface Props {
  own: OwnState;
  study: OwnStudy;
}

/** Whether the model is that of these runs, in words; and whether another should be trained. */
function standingOf({ own, study: { trainRuns, model, difference } }: Props): [string, boolean] {
  if (!trainRuns)
    return ['To train or validate a model, give a table the role of training runs.', false];
  if (!trainRuns.value)
    return [trainRuns.error ? 'The training runs cannot be read yet.' : 'Reading…', false];
  if (!model) return ['No finished model of these runs is on show.', true];
  if (difference?.value === undefined)
    return [difference?.error ? 'The training runs cannot be used yet.' : 'Comparing…', false];
  if (difference.value !== null)
    return [`${own.shown} is not the model of these training runs: ${difference.value}.`, true];
  const isAsSet = JSON.stringify(fitOf(model.info)) === JSON.stringify(own.fit);
  const settings = isAsSet ? '' : ', but with other settings than those below';
  return [`${own.shown} was trained on exactly these training runs${settings}.`, !isAsSet];
}

function TrainingCard({ own, study }: Props): VNode {
  const fit = fitUnderWay.value;
  const busy = isBusy(fit);
  const [standing, isOutdated] = standingOf({ own, study });
  const start = (): void => (fit ? fit.retry() : changeOwn({ training: true }));
  const phase = busy ? 'busy' : fit ? 'failed' : study.model ? 'done' : 'stopped';
  return (
    <section id="training" class="card" data-phase={phase} aria-busy={busy}>
      <div class="row">
        <h2>Training</h2>
        <Button
          id="train"
          primary={!busy}
          action={busy ? () => changeOwn({ training: false }) : isOutdated && start}
        >
          {busy ? 'Cancel' : study.model ? 'Retrain' : 'Train'}
        </Button>
      </div>
      <p id="standing" role="status" class={isOutdated && study.model ? 'notes' : ''}>
        {standing}
      </p>
      {busy && <FitProgress {...trainingStatus(fit?.news)} />}
      {study.trainRuns?.value && !study.difference?.error && <Problem of={[fit]} />}
      <FitForm
        fit={own.fit}
        hasNoNetwork={false}
        onChange={(chosen) => changeOwn({ fit: chosen })}
      />
    </section>
  );
}

/** Errors on runs that the model has seen say nothing of new inputs. */
function seenRuns({ own, study }: Props): string[] {
  if (study.testDifference?.value === null)
    return [`${own.test} holds the model's own training runs, so these errors are no test of it.`];
  const leftOut = new Set([...own.held, ...own.unused]);
  const [trained, tested] = [study.trainRuns, study.testRuns].map((list) =>
    (list?.value?.runs ?? [])
      .filter(({ name }) => !leftOut.has(name))
      .map(({ label, x }) => `${label};${x}`),
  );
  const seen = new Set(trained);
  const { length } = tested.filter((run) => seen.has(run));
  return length > 0
    ? [`${own.test} repeats ${formatCount(length, 'training run')}, which flatters these errors.`]
    : [];
}

function Welcome({ busy }: { busy: boolean }): VNode {
  return (
    <div class="welcome">
      <h2>{busy ? 'Training…' : 'Try your own simulation'}</h2>
      <p class="muted">
        Drop files anywhere on this page, in any order: a run table or a <code>dataset.json</code>{' '}
        with the results that it names, a test set of the same kind, or a <code>.safetensors</code>{' '}
        model. Folders and zip files work too. Your files never leave this computer.
      </p>
    </div>
  );
}

export function OwnTab(): VNode {
  const { own } = state.value;
  const study = studyOf(own);
  const { model, testErrors, heldErrors } = study;
  const shown = own.shown ?? '';
  const { trainRuns, testRuns, difference, testDifference } = study;
  const work = [trainRuns, testRuns, difference, testDifference, testErrors, heldErrors];
  const pictured = model ?? fitUnderWay.value?.news?.model;
  return (
    <>
      <div class="desk own" aria-busy={work.some(isBusy)}>
        <section id="own" class={pictured ? 'card' : 'card empty'}>
          {pictured ? (
            <>
              <h2 id="own-name">{model ? own.shown : 'Still training: the model so far'}</h2>
              <ifc-field
                id="own-field"
                alt="Your model's field"
                model={pictured}
                choices={own.choices}
                onChange={({ currentTarget }) => changeOwn({ choices: currentTarget.choices })}
              />
            </>
          ) : (
            <Welcome busy={isBusy(fitUnderWay.value)} />
          )}
        </section>
        <div class="stack side">
          <FilesCard own={own} study={study} />
          <TrainingCard own={own} study={study} />
        </div>
      </div>
      {model && (testErrors || heldErrors) && (
        <section id="tests" class="card">
          <h2>Test errors</h2>
          {(isBusy(testErrors) || isBusy(heldErrors)) && <p class="muted">Testing…</p>}
          {!!testErrors?.error && (
            <p class="muted">{own.test} cannot test this model: see its entry above.</p>
          )}
          {testErrors?.value && <Notes lines={seenRuns({ own, study })} />}
          {testErrors?.value && (
            <Evaluation levels={testErrors.value} model={model} name={own.test ?? ''} />
          )}
          {heldErrors?.value && (
            <Evaluation levels={heldErrors.value} model={model} name="the runs that are held out" />
          )}
          <Problem of={[heldErrors]} />
        </section>
      )}
      {model && (
        <ModelCard
          model={model}
          name={shown.replace(/^.*\/|\.safetensors$/gi, '')}
          onSave={() => markSaved(shown)}
        />
      )}
      {model && difference?.value === null && (
        <TrustCard
          model={model}
          runs={library.value.data}
          reading={trainingReading(own)}
          wanted={own.validating}
          onWanted={(validating) => changeOwn({ validating })}
        />
      )}
    </>
  );
}
