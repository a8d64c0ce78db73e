//! A2UI's icon names, drawn with the Lucide set.

use icondata_core::Icon;
use icondata_lu as lucide;

use crate::version::Version;

static SINCE_V08: &[(&str, Icon)] = &[
    ("accountCircle", lucide::LuCircleUser),
    ("add", lucide::LuPlus),
    ("arrowBack", lucide::LuArrowLeft),
    ("arrowForward", lucide::LuArrowRight),
    ("attachFile", lucide::LuPaperclip),
    ("calendarToday", lucide::LuCalendar),
    ("call", lucide::LuPhoneCall),
    ("camera", lucide::LuCamera),
    ("check", lucide::LuCheck),
    ("close", lucide::LuX),
    ("delete", lucide::LuTrash2),
    ("download", lucide::LuDownload),
    ("edit", lucide::LuPencil),
    ("error", lucide::LuCircleAlert),
    ("event", lucide::LuCalendarDays),
    ("favorite", lucide::LuHeart),
    ("favoriteOff", lucide::LuHeart),
    ("folder", lucide::LuFolder),
    ("help", lucide::LuCircleHelp),
    ("home", lucide::LuHouse),
    ("info", lucide::LuInfo),
    ("locationOn", lucide::LuMapPin),
    ("lock", lucide::LuLock),
    ("lockOpen", lucide::LuLockOpen),
    ("mail", lucide::LuMail),
    ("menu", lucide::LuMenu),
    ("moreHoriz", lucide::LuEllipsis),
    ("moreVert", lucide::LuEllipsisVertical),
    ("notifications", lucide::LuBell),
    ("notificationsOff", lucide::LuBellOff),
    ("payment", lucide::LuCreditCard),
    ("person", lucide::LuUser),
    ("phone", lucide::LuPhone),
    ("photo", lucide::LuImage),
    ("print", lucide::LuPrinter),
    ("refresh", lucide::LuRefreshCw),
    ("search", lucide::LuSearch),
    ("send", lucide::LuSend),
    ("settings", lucide::LuSettings),
    ("share", lucide::LuShare2),
    ("shoppingCart", lucide::LuShoppingCart),
    ("star", lucide::LuStar),
    ("starHalf", lucide::LuStarHalf),
    ("starOff", lucide::LuStar),
    ("upload", lucide::LuUpload),
    ("visibility", lucide::LuEye),
    ("visibilityOff", lucide::LuEyeOff),
    ("warning", lucide::LuTriangleAlert),
];

static SINCE_V09: &[(&str, Icon)] = &[
    ("fastForward", lucide::LuFastForward),
    ("pause", lucide::LuPause),
    ("play", lucide::LuPlay),
    ("rewind", lucide::LuRewind),
    ("skipNext", lucide::LuSkipForward),
    ("skipPrevious", lucide::LuSkipBack),
    ("stop", lucide::LuSquare),
    ("volumeDown", lucide::LuVolume1),
    ("volumeMute", lucide::LuVolume),
    ("volumeOff", lucide::LuVolumeX),
    ("volumeUp", lucide::LuVolume2),
];

/// Material names that no catalog lists, but that models write and the official examples bind.
static UNOFFICIAL: &[(&str, Icon)] = &[
    ("accessTime", lucide::LuClock),
    ("arrowDownward", lucide::LuArrowDown),
    ("arrowUpward", lucide::LuArrowUp),
    ("bookmark", lucide::LuBookmark),
    ("chat", lucide::LuMessageCircle),
    ("checkCircle", lucide::LuCircleCheck),
    ("chevronLeft", lucide::LuChevronLeft),
    ("chevronRight", lucide::LuChevronRight),
    ("cloud", lucide::LuCloud),
    ("directionsCar", lucide::LuCar),
    ("directionsRun", lucide::LuFootprints),
    ("email", lucide::LuMail),
    ("flight", lucide::LuPlane),
    ("group", lucide::LuUsers),
    ("link", lucide::LuLink),
    ("localShipping", lucide::LuTruck),
    ("playArrow", lucide::LuPlay),
    ("priorityHigh", lucide::LuCircleAlert),
    ("rainy", lucide::LuCloudRain),
    ("remove", lucide::LuMinus),
    ("restaurant", lucide::LuUtensils),
    ("schedule", lucide::LuClock),
    ("sunny", lucide::LuSun),
    ("thumbUp", lucide::LuThumbsUp),
    ("trendingDown", lucide::LuTrendingDown),
    ("trendingUp", lucide::LuTrendingUp),
    ("wbSunny", lucide::LuSun),
];

/// Icons that are drawn filled, to tell them from the outlines `favoriteOff` and `starOff`.
const FILLED: [&str; 3] = ["favorite", "star", "starHalf"];

pub(crate) fn official_names(version: Version) -> impl Iterator<Item = &'static str> {
    let newer = if version == Version::V08 { &[] } else { SINCE_V09 };
    SINCE_V08.iter().chain(newer).map(|(name, _)| *name)
}

/// The inner markup of a 24 by 24 icon, and whether to fill it. `arrow_back` finds `arrowBack`.
pub(crate) fn find(name: &str) -> Option<(&'static str, bool)> {
    let letters = || name.bytes().filter(|byte| !b"_- ".contains(byte));
    let same = |known: &str| {
        known
            .bytes()
            .map(|byte| byte.to_ascii_lowercase())
            .eq(letters().map(|byte| byte.to_ascii_lowercase()))
    };
    let (name, icon) =
        SINCE_V08.iter().chain(SINCE_V09).chain(UNOFFICIAL).find(|(known, _)| same(known))?;
    Some((icon.data, FILLED.contains(name)))
}
