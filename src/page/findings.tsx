import { directionOf, isSignificant } from "../report/findings.js";
import type { Association, Study, StudyFactor } from "../report/study.js";
import { count, percent, probability } from "../words.js";
import { Section } from "./controls.js";
import { type Column, numbers, Table } from "./table.js";

const MOST_FINDINGS = 6;
const COLUMNS_PER_VIEW = 4;

/** Below this, a factor's loadings may not come back in a repeat of the study. */
export const REPRODUCIBLE = 0.8;

export type OnFactor = (factor: string, covariate?: string) => void;

/** For each view: its name, and the leading columns with their signs. */
function leadersOf({ views, leading }: StudyFactor): [view: string, columns: string[]][] {
  return views.map((view) => [
    view,
    leading
      .filter((own) => own.view === view)
      .slice(0, COLUMNS_PER_VIEW)
      .map(({ name, column, loading }) => `${name ?? column}\u00a0${loading < 0 ? "↓" : "↑"}`),
  ]);
}

export function leadersColumn<Row>(factorOf: (row: Row) => StudyFactor): Column<Row> {
  return {
    title: "leading columns",
    value: (row) =>
      leadersOf(factorOf(row))
        .map(([view, columns]) => `${view}: ${columns.join(", ")}`)
        .join("; "),
    show: (row) =>
      leadersOf(factorOf(row)).map(([view, columns]) => (
        <div>
          <span class="hint">{view}</span> {columns.join(", ")}
        </div>
      )),
  };
}

export function FactorLink({ factor, onClick }: { factor: StudyFactor; onClick(): void }) {
  return (
    <>
      <button type="button" class="link" onClick={onClick}>
        {factor.name}
      </button>
      {(factor.reproducibility ?? 1) < REPRODUCIBLE && <small class="warning">may not reproduce</small>}
      {factor.followsLevel && <small class="warning">only the overall level</small>}
    </>
  );
}

export function AssociationTable(props: {
  study: Study;
  rows: Association[];
  name: string;
  onFactor: OnFactor;
  withLeaders?: boolean;
  children?: string;
}) {
  const factors = new Map(props.study.factors.map((factor) => [factor.name, factor]));
  const factorOf = ({ factor }: Association) => factors.get(factor) as StudyFactor;
  const columns: (Column<Association> | false)[] = [
    { title: "covariate", value: ({ covariate }) => covariate },
    {
      title: "factor",
      value: ({ factor }) => factor,
      show: (own) => <FactorLink factor={factorOf(own)} onClick={() => props.onFactor(own.factor, own.covariate)} />,
    },
    numbers(
      "explained",
      ({ explained }) => explained,
      (share) => percent(share, 0),
    ),
    !props.withLeaders && numbers("rows", ({ rows }) => rows),
    !props.withLeaders && numbers("p", ({ p }) => p, probability),
    numbers("adjusted p", ({ adjustedP }) => adjustedP, probability),
    { title: "the factor", value: directionOf },
    props.withLeaders === true && leadersColumn(factorOf),
  ];
  return (
    <Table name={props.name} rows={props.rows} columns={columns} stacks={props.withLeaders}>
      {props.children}
    </Table>
  );
}

/** The answer in short: the factors that go with a covariate, or else the strongest. */
export function Findings({ study, onFactor }: { study: Study; onFactor: OnFactor }) {
  const { summary, remarks, factors, associations } = study;
  const found = associations.filter(isSignificant);
  const arrows = "↑ rises with the factor, and ↓ falls.";
  const verdict = `Of ${count(associations.length, "test")} of a factor against a covariate, ${found.length || "none"} ${found.length > 1 ? "stand" : "stands"} out from chance.`;
  return (
    <Section title="What was found">
      <p>
        {summary[0]} {associations.length > 0 && verdict}
      </p>
      {found.length > 0 && (
        <AssociationTable
          study={study}
          name="findings"
          rows={found.slice(0, MOST_FINDINGS)}
          onFactor={onFactor}
          withLeaders
        >
          {`${found.length > MOST_FINDINGS ? `The ${MOST_FINDINGS} clearest. ` : ""}“Explained” is the share of a factor's variance, in ranks, that goes with the covariate. ${arrows}`}
        </AssociationTable>
      )}
      {found.length === 0 && factors.length > 0 && (
        <Table<StudyFactor>
          name="strongest factors"
          stacks
          rows={factors.slice(0, MOST_FINDINGS / 2)}
          columns={[
            {
              title: "strongest factors",
              value: ({ name }) => name,
              show: (factor) => <FactorLink factor={factor} onClick={() => onFactor(factor.name)} />,
            },
            leadersColumn((factor) => factor),
          ]}
        >
          {arrows}
        </Table>
      )}
      {remarks.length > 0 && (
        <ul class="remarks">
          {remarks.map((remark) => (
            <li>{remark}</li>
          ))}
        </ul>
      )}
    </Section>
  );
}
