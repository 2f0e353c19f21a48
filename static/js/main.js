import { startHeadline } from "./answers/headline.js";
import { startOpinions } from "./answers/opinions.js";
import { connect, report } from "./connection.js";
import { startExplorer } from "./explorer/explorer.js";
import { startGallery } from "./ink/gallery.js";
import { startPad } from "./ink/pad.js";
import { startSliders } from "./ink/sliders.js";
import { startTools } from "./ink/tools.js";
import { startUploads } from "./ink/uploads.js";
import { startLinks } from "./link.js";
import { startReading } from "./reading.js";
import { update } from "./store.js";

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => update({ dark: darkness.matches }));
update({ dark: darkness.matches });

startLinks();
startPad();
startTools();
startSliders();
startUploads();
startHeadline();
startOpinions();
startExplorer();
startReading();
connect();
startGallery().catch(report);
