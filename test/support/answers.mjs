/** A question of every kind to a fixture, with numbers to six digits. It needs nothing of Node. */
export function answersOf(model) {
  const interval = model.settings.mode === "automatic" ? 0.9 : undefined;
  const visitor = model.foldIn("user", { ratings: { 1: 5, 4: 4, 2: 1 } });
  const explained = (view) =>
    model.explain(view, "u1", 7, { count: 2 }).map(({ scorer, features, ...contribution }) => contribution);
  const answers = {
    settings: model.settings,
    views: model.views,
    structure: model.structure.views,
    predictions: [
      model.predict("ratings", "u1", 2),
      model.predict("ratings", "nobody", 2),
      model.predict("ratings", visitor, 7),
    ],
    estimates: [model.estimate("items", 5, "size", { interval }), model.estimate("items", 5, "group")],
    filled: model.fill("items").values.slice(0, 2),
    recommended: model.recommend("ratings", visitor, { count: 3 }),
    similar: model.similar("item", 3, { count: 2 }),
  };
  try {
    answers.explained = explained("ratings");
  } catch (error) {
    if (!error.message.includes("lacks the cells")) throw error;
    answers.withSeen = model.recommend("ratings", "u1", { seen: [1, 4], count: 3 });
    answers.rounded = model.estimate("ratings", "u1", 7, { interval, round: true });
  }
  if (model.views.some(({ name }) => name === "buys")) {
    const premiere = model.foldIn("item", { items: { group: "g1" }, buys: ["u1", "u4"] });
    answers.linked = {
      recommended: [model.recommend("buys", "u1", { count: 3 }), model.recommend("buys", premiere, { count: 3 })],
      explained: explained("buys"),
      estimate: model.estimate("ratings", "u2", premiere, { interval }),
      friend: model.predict("friends", "u1", "u4"),
      factors: [model.factorsOf("item", 3), premiere.factors],
      filled: ["before", "after"]
        .map((view) => model.fill(view, { interval }))
        .map(({ columns, upper, values }) => [columns, values[0], upper[0]]),
      leading: model.structure.factors.map(({ name, leading }) => [name, leading[0]]),
    };
  }
  if (model.views.some(({ name }) => name === "visits")) {
    const visit = model.foldIn("visits", { visits: { 2: "3+", 3: "<0.5", 4: "2020-06-01" } });
    answers.typed = {
      types: model.types("visits"),
      estimates: [0, 1, 2, 3, 4, 5].map((column) => model.estimate("visits", 7 - column, column, { interval })),
      folded: model.predict("visits", visit, 0),
      filled: ["towns", "assays"].map((view) =>
        model
          .fill(view)
          .values.slice(6, 8)
          .map((row) => row.slice(0, 3)),
      ),
    };
  }
  if (model.views.some(({ name }) => name === "bills"))
    answers.ruled = { rules: model.report.rules, filled: model.fill("bills", { interval }).values.slice(0, 6) };
  if (model.views.some(({ name }) => name === "stays")) {
    const rows = [
      { patient: "p3", site: "s1" },
      { patient: "new", site: "s9", v2: 1 },
    ].map((cells) => model.foldIn("stays", { stays: { ...cells, day: 30 } }));
    answers.designed = {
      rules: model.report.rules,
      folded: rows.map((row) =>
        ["v0", "v1", "sex"].map((column) => model.estimate("stays", row, column, { interval })),
      ),
      filled: model.fill("stays", { removeEffects: true }).values.slice(0, 6),
    };
  }
  return JSON.parse(
    JSON.stringify(answers, (_, value) => (typeof value === "number" ? Number(value.toPrecision(6)) : value)),
  );
}
