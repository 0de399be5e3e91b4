"""The screens that the general libraries share. Each shows the kinds of control that it has.

`tries` holds what to enter or to choose, for one trial each.
"""

from web.library import control


def words(text):
    return text.split(", ")


def nodes(tree):
    """Nested dictionaries, with lists as the last level, in the form that most libraries take."""
    if isinstance(tree, list):
        return [{"label": name, "value": name} for name in tree]
    return [{"label": name, "value": name, "children": nodes(it)} for name, it in tree.items()]


COUNTRIES = words(
    "Argentina, Australia, Austria, Belgium, Bolivia, Brazil, Canada, Chile, China, Colombia, "
    "Croatia, Denmark, Dominica, Dominican Republic, Ecuador, Egypt, Equatorial Guinea, Estonia, "
    "Finland, France, Germany, Ghana, Greece, Guinea, Guinea-Bissau, Hungary, Iceland, India, "
    "Indonesia, Ireland, Italy, Japan, Kenya, Latvia, Mexico, Morocco, Nepal, Niger, Nigeria, "
    "Norway, Peru, Poland, Portugal, Romania, Senegal, Slovakia, Slovenia, South Sudan, Spain, "
    "Sudan, Sweden, Thailand, Tunisia, Uganda, Uruguay, Vietnam, Zambia, Zimbabwe"
)
CITIES = words("Berlin, Bern, Lisbon, London, Londonderry, New York, Paris, Porto, York")
TOPPINGS = words("Basil, Cheese, Extra cheese, Mushrooms, Olives, Onions")
PRIORITIES = words("Low, Medium, High, Very high")
YEARS = [str(year) for year in range(2030, 1930, -1)]
GROUPS = {"Fruit": words("Apple, Pear, Pineapple"), "Vegetables": words("Carrot, Leek, Pea")}
PLACES = {
    "Europe": {"France": words("Lyon, Nice"), "Spain": words("Madrid, Seville")},
    "Asia": {"Japan": words("Kyoto, Osaka")},
}
TEAMS = {"Engineering": words("Platform, Mobile"), "Sales": words("Retail, Wholesale")}
FILES = {
    "Documents": words("Budget, Budget draft, Letters"),
    "Pictures": words("Holiday, Portraits"),
    "Music": words("Jazz, Opera"),
}
INVOICES = [
    {"name": name, "customer": customer, "amount": amount}
    for name, customer, amount in [
        ("Invoice 1", "Northwind", 420),
        ("Invoice 2", "Contoso", 75),
        ("Invoice 12", "Fabrikam", 1310),
        ("Invoice 21", "Adatum", 260),
    ]
]

COMMANDS = [
    *(control("button", it) for it in words("Save, Save draft, Don't save, Delete, Delete all")),
    *(control("icon_button", it, icon=icon) for it, icon in [("Refresh", "↻"), ("Add item", "+")]),
    *(control("link", it) for it in words("Pricing, Pricing for teams, Contact us")),
    control("breadcrumbs", "Location", options=words("Home, Catalog, Garden tools")),
    control("toggle", "Mute", False),
    control("toggle", "Pin to top", True),
    control("chip", "In stock", False),
    control("chip", "On sale", True),
    control("tooltip", "Sync now", tip="Last synced an hour ago"),
    control("toast", "Archive", message="Conversation archived", action="Undo"),
]
SETTINGS = [
    control("checkbox", "Email me", False),
    control("checkbox", "Email me about offers", False),
    control("checkbox", "Remember this device", True),
    control("switch", "Notifications", False),
    control("switch", "Desktop notifications", True),
    control("switch", "Dark mode", False),
    control("radios", "Shipping", "Standard", options=words("Standard, Express, Express plus")),
    control("radios", "Gift wrap", options=words("Yes, No"), is_ambiguous=True),
    control("radios", "Insurance", "No", options=words("Yes, No"), is_ambiguous=True),
    control("checkboxes", "Delivery days", ["Monday"], options=words("Monday, Tuesday, Friday")),
    control("segmented", "Period", "Day", options=words("Day, Week, Work week, Month")),
    control("toggles", "Text style", ["Bold"], options=words("Bold, Italic, Underline")),
    control("slider", "Volume", 30, step=1, tries=[35, 0, 100]),
    control("slider", "Brightness", 50, step=10, tries=[80, 20]),
    control("range", "Price", [20, 60], step=10, thumbs=["Lowest price", "Highest price"]),
    control("rating", "Quality", 2, tries=[4, 1]),
    control("rating", "Service", 0, tries=[5]),
]
FIELDS = [
    control("text", "Name", "", tries=["Ada Lovelace", "Zoë Ångström 山田"]),
    control("text", "Last name", "Smith", tries=["O'Neil-Byrne", ""]),
    control("text", "Email", "", type="email", tries=["ada+news@example.org"]),
    control("text", "Backup email", "old@example.org", type="email", tries=["new@example.org"]),
    control("prefixed", "Website", "", prefix="https://", tries=["example.org/a?b=1&c=2"]),
    control("search", "Search orders", "", tries=["blue kettle"]),
    control("password", "Password", "", tries=["c0rrect horse!"]),
    control("password", "Confirm password", "before", tries=['p@ss"word']),
    control("textarea", "Comments", "", tries=["One line", "Dear Ada,\n\n  thank you (again)."]),
    control("textarea", "Address", "1 Old Road\nLeeds", tries=["2 New Street\nYork"]),
    control("number", "Quantity", 1, tries=["25", "-3"]),
    control("number", "Weight", tries=["12.5"]),
    control("money", "Budget", 1000, tries=["1234567"]),
    control("masked", "Phone", "", mask="(999) 999-9999", tries=["5551234567"]),
    control("masked", "Card number", "", mask="9999 9999 9999 9999", tries=["4242424242424242"]),
    control("code", "Verification code", "", tries=["481516"]),
    control("tags", "Keywords", ["urgent"], tries=["billing", "follow up"]),
    control("color", "Accent color", "#336699", tries=["#aa3355"]),
]
LISTS = [
    control("select", "Priority", "Low", options=PRIORITIES, tries=words("High, Very high")),
    control("select", "Default priority", options=PRIORITIES, tries=words("Low, Medium")),
    control("select", "Language", "English", options=words("English, Español"), tries=["Español"]),
    control("long", "Year of birth", options=YEARS, tries=words("2027, 1984, 1931")),
    control("grouped", "Produce", groups=GROUPS, tries=words("Apple, Pea")),
    control("native", "Currency", "Euro", options=words("Euro, Pound, Yen"), tries=["Yen"]),
    control("multiple", "Toppings", [], options=TOPPINGS, tries=words("Cheese, Onions")),
    control("multiple", "Side orders", ["Basil"], options=TOPPINGS, tries=["Olives"]),
    control("searchable", "Country", options=COUNTRIES, tries=words("Austria, Guinea, Zambia")),
    control("searchable", "Country of birth", "Peru", options=COUNTRIES, tries=["Niger", "Sudan"]),
    control("autocomplete", "City", "", options=CITIES, tries=words("London, York")),
    control("cascader", "Office", options=nodes(PLACES), tries=["Europe > Spain > Seville"]),
    control("tree_select", "Team", options=nodes(TEAMS), tries=words("Mobile, Retail")),
]
DATES = [
    control("date", "Start date", tries=["2031-04-05"]),
    control("date", "End date", "2031-03-10", tries=["2031-12-24"]),
    control("time", "Start time", tries=["09:30"]),
    control("time", "End time", "08:00", tries=["17:45"]),
    control("date_popup", "Delivery date", "2031-03-10", tries=[18, 21]),
]
CALENDARS = [
    control("calendar", "Appointment", "2031-03-10", tries=[12, 20, 22]),
    control("button", "Book"),
]
NAVIGATION = [
    control("tabs", "Account", "Profile", options=words("Profile, Billing, Billing log, Keys")),
    control("accordion", "Help", ["Returns"], options=words("Returns, Warranty, Warranty claims")),
    control("side_menu", "Folders", "Inbox", options=words("Inbox, Sent, Drafts, All drafts")),
    control("pagination", "Results", 4, tries=[1, 5, 12]),
    control("stepper", "Checkout", "Cart", options=words("Cart, Payment, Review")),
    control("collapsible", "Advanced options"),
    control("tree", "Files", options=nodes(FILES), expanded=["Documents"]),
]
CHOICES = [
    control("check_tree", "Backup", [], options=nodes(FILES), expanded=["Documents"]),
    control("transfer", "Members", ["Carol"], options=words("Ann, Anna, Bob, Carol")),
]
POPUPS = [
    control("menu", "Actions", options=words("Duplicate, Rename, Move, Move to trash")),
    control(
        "nested_menu", "Share", options=["Copy link"], branch="Send to", leaves=["Mail", "Chat"]
    ),
    control("hover_menu", "Products", options=words("Analytics, Hosting, Hosting plus")),
    control("context_menu", "Quarterly report", options=words("Open, Open in new tab, Remove")),
    control("menubar", "Main menu", menus={"File": ["New", "Print"], "Edit": ["Cut", "Paste"]}),
    control("dialog", "Edit profile", title="Your profile", field="Nickname"),
    control("drawer", "Filters", title="Filter results", field="Brand"),
    control("popover", "Invite", title="Invite a colleague", field="Colleague"),
    control("confirm", "Discard changes", question="Lose your edits?"),
    # Behind every dialog, and named like a button in it.
    control("button", "Apply"),
]
TABLES = [
    control("table", "Invoices", [], rows=INVOICES, wide=True),
    control("button", "Edit columns"),
]

SCREENS = [
    *(COMMANDS, SETTINGS, FIELDS, LISTS, DATES, CALENDARS, NAVIGATION, CHOICES, POPUPS, TABLES)
]
