import { gatherRuns } from '../arrays.js';
import type { Simulation, Task } from '../simulator-types.js';
import type {
  Design,
  FlatDataset,
  LevelErrors,
  Progress,
  RunList,
  Sensitivity,
  Validation,
  ValidationProgress,
} from '../train-types.js';
import type { Inputs } from '../types.js';
import type { DataRequest, RawFile } from './messages.js';
import { placesOf, type Session } from './session.js';

interface FitRequest {
  data: DataRequest;
  /** The options, under the core's keys. */
  fit: object;
}

interface ModelRequest {
  model: Uint8Array;
  settings: object;
}

interface StudyRequest {
  task: string;
  test: boolean;
  seed: number;
  meshes?: number[];
  runs?: number[];
}

export const jobs = {
  read(session: Session, data: DataRequest): FlatDataset {
    const dataset = session.readDataset(data);
    session.warn('ifc_dataset_check', dataset);
    return session.copyDataset(dataset);
  },

  findDatasets: ({ engine }: Session, files: RawFile[]): string[] =>
    engine.withMemory(({ copy, text }) =>
      engine.json('ifc_find_datasets', text(placesOf(files, copy))),
    ),

  listRuns: (session: Session, data: DataRequest): RunList =>
    session.engine.json('ifc_dataset_runs', session.readDataset(data)),

  train(
    session: Session,
    request: FitRequest & { snapshotInterval?: number | undefined },
  ): Uint8Array {
    const { engine } = session;
    const dataset = session.readDataset(request.data);
    session.warn('ifc_dataset_check', dataset);
    const trainer = session.open('ifc_trainer', dataset, JSON.stringify(request.fit));
    session.release(dataset);

    const progress = (): Progress => engine.json('ifc_trainer_progress', trainer);
    const usualInterval = 250;
    let snapshotDue = performance.now() + (request.snapshotInterval ?? usualInterval);
    while (engine.json<boolean>('ifc_trainer_step', trainer)) {
      if (session.progressIsDue()) session.emit({ progress: progress() });
      const start = performance.now();
      if (start >= snapshotDue) {
        session.emit({
          progress: progress(),
          snapshot: session.takeFile('ifc_trainer_file', trainer),
        });
        // By default, snapshots take at most a tenth of the time.
        const end = performance.now();
        snapshotDue =
          end + (request.snapshotInterval ?? Math.max(usualInterval, 9 * (end - start)));
      }
    }
    const file = session.takeFile('ifc_trainer_file', trainer);
    session.emit({ progress: { ...progress(), fraction: 1 } });
    return file;
  },

  evaluate(
    session: Session,
    { model, data }: { model: Uint8Array; data: DataRequest },
  ): LevelErrors[] {
    const { engine } = session;
    const dataset = session.readDataset(data, model);
    type Reply = { levels: LevelErrors[]; warnings: string[] };
    const { levels, warnings } = engine.withMemory(({ copy }) =>
      engine.json<Reply>('ifc_evaluate', copy(model), model.length, dataset),
    );
    for (const warning of warnings) session.emit({ warning });
    return levels;
  },

  trainingDifference(
    session: Session,
    { model, data }: { model: Uint8Array; data: DataRequest },
  ): string | null {
    const { engine } = session;
    const dataset = session.readDataset(data);
    session.warn('ifc_dataset_check', dataset);
    return engine.withMemory(({ copy }) =>
      engine.json('ifc_training_difference', copy(model), model.length, dataset),
    );
  },

  validate(session: Session, { data, fit }: FitRequest): Validation {
    const { engine } = session;
    const dataset = session.readDataset(data);
    session.warn('ifc_dataset_check', dataset);
    const validator = session.open('ifc_validator', dataset, JSON.stringify(fit));
    const progress = (): ValidationProgress => engine.json('ifc_validator_progress', validator);
    while (engine.json<boolean>('ifc_validator_step', validator)) {
      if (session.progressIsDue()) session.emit({ progress: progress() });
    }
    session.emit({ progress: progress() });
    return engine.json('ifc_validator_result', validator);
  },

  pack: (session: Session, { model, settings }: ModelRequest): Uint8Array<ArrayBuffer> =>
    session.engine.withMemory(({ copy }) =>
      session.takeFile('ifc_pack', copy(model), model.length, JSON.stringify(settings)),
    ),

  sensitivity: (
    { engine }: Session,
    { model, settings, label }: ModelRequest & { label: number },
  ): Sensitivity =>
    engine.withMemory(({ copy, text }) =>
      engine.json(
        'ifc_sensitivity',
        copy(model),
        model.length,
        text(JSON.stringify(settings)),
        label,
      ),
    ),

  plan: ({ engine }: Session, settings: object): Design =>
    engine.withMemory(({ text }) => engine.json('ifc_plan', text(JSON.stringify(settings)))),

  suggest(
    session: Session,
    { model, settings, data }: ModelRequest & { data: DataRequest },
  ): Design {
    const { engine } = session;
    const dataset = session.readDataset(data);
    return engine.withMemory(({ copy, text }) =>
      engine.json(
        'ifc_suggest',
        copy(model),
        model.length,
        text(JSON.stringify(settings)),
        dataset,
      ),
    );
  },

  tasks: ({ engine }: Session): Task[] => engine.json('ifc_tasks'),

  simulate(session: Session, request: { task: string; inputs: Inputs; mesh: number }): Simulation {
    const { engine } = session;
    return engine.withMemory(({ text, copy }) => {
      const task = text(request.task);
      const { inputs } = engine.json<Task>('ifc_task', task);
      const { x, shape } = gatherRuns(request.inputs, inputs, engine);
      const start = performance.now();
      const dataset = session.open('ifc_simulate', task, copy(x), x.length, request.mesh);
      const milliseconds = performance.now() - start;
      const { y } = session.copyDataset(dataset).levels[0];
      return {
        values: y.values as Float64Array,
        shape: [...shape, ...y.shape.slice(1)],
        milliseconds,
      };
    });
  },

  study(session: Session, request: StudyRequest): FlatDataset {
    const dataset = session.open('ifc_study', JSON.stringify(request));
    session.emit({ progress: { fraction: 1 } });
    return session.copyDataset(dataset);
  },
};

export type Jobs = typeof jobs;
