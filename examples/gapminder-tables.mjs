const MEASURES = {
  life: (record) => record.life_expect,
  fertility: (record) => record.fertility,
  "log-population": (record) => Number(Math.log10(record.pop).toFixed(3)),
};

/** Gapminder's records as three tables, each with one row per country and one column per year. */
export function toTables(records) {
  const countries = [...new Set(records.map(({ country }) => country))];
  const rowOf = (country, measure) => ({
    country,
    ...Object.fromEntries(records.filter((own) => own.country === country).map((own) => [own.year, measure(own)])),
  });
  return Object.fromEntries(
    Object.entries(MEASURES).map(([name, measure]) => [name, countries.map((country) => rowOf(country, measure))]),
  );
}
