// The script of a saved report.
import { render } from "preact";
import { StudyView } from "./study-view.js";

const study = JSON.parse(document.getElementById("study")?.textContent ?? "");

render(
  <>
    <header>
      <h1>{document.title}</h1>
    </header>
    <main>
      <StudyView study={study} />
    </main>
    <footer>Made with pcmf. {study.contents}</footer>
  </>,
  document.body.appendChild(document.createElement("div")),
);
