"""Lists of English words that can stand in each other's place, written for this project.

A word that is often something else is left out: *turkey*, *bill*, *rose*, *may*.
"""

KINDS = {
    "country": "afghanistan albania algeria angola argentina armenia australia austria bangladesh "
    "belgium bolivia botswana brazil britain bulgaria cambodia cameroon canada chile colombia "
    "croatia cuba denmark ecuador egypt england estonia ethiopia finland france germany ghana "
    "greece guatemala haiti honduras hungary iceland india indonesia iran iraq ireland israel "
    "italy jamaica japan kazakhstan kenya korea kuwait laos latvia lebanon libya lithuania "
    "madagascar malaysia mexico mongolia morocco mozambique namibia nepal nicaragua nigeria norway "
    "pakistan paraguay peru poland portugal romania russia rwanda scotland senegal serbia slovakia "
    "slovenia somalia spain sweden switzerland syria taiwan tanzania thailand tunisia uganda "
    "ukraine uruguay uzbekistan venezuela vietnam yemen zambia zimbabwe",
    "nationality": "albanian algerian american argentinian armenian australian austrian belgian "
    "bolivian brazilian bulgarian cambodian canadian chilean colombian croatian cuban egyptian "
    "estonian ethiopian german greek hungarian indian indonesian iranian iraqi israeli italian "
    "jamaican kenyan korean latvian malaysian mexican moroccan nigerian norwegian pakistani "
    "peruvian romanian russian serbian syrian tunisian ukrainian venezuelan",
    # These also name a people as a whole, as in "the French".
    "people": "british lebanese scottish senegalese sudanese swiss taiwanese",
    "language": "burmese chinese danish dutch finnish french japanese portuguese spanish swedish "
    "turkish vietnamese welsh",
    "nationals": "americans australians austrians belgians brazilians canadians chileans cubans "
    "egyptians germans greeks hungarians indians iranians iraqis israelis italians kenyans koreans "
    "mexicans nigerians norwegians peruvians romanians russians syrians ukrainians",
    "continent": "africa asia europe oceania antarctica",
    "city": "amsterdam ankara antwerp athens atlanta auckland baghdad baltimore bangkok barcelona "
    "beijing beirut belfast belgrade berlin bogota bologna bordeaux boston bratislava brisbane "
    "bristol brussels bucharest budapest cairo calgary cardiff chicago cincinnati cleveland "
    "copenhagen dallas damascus delhi denver detroit dresden dubai dublin edinburgh frankfurt "
    "geneva genoa glasgow hamburg hanoi havana helsinki houston istanbul jakarta jerusalem "
    "johannesburg karachi krakow kyoto lagos leeds leipzig lisbon liverpool london lyon madrid "
    "manchester manila marseille melbourne memphis miami milan milwaukee minneapolis montreal "
    "moscow mumbai munich nairobi naples nashville osaka oslo ottawa paris perth philadelphia "
    "pittsburgh portland porto prague riga rome rotterdam salzburg santiago seattle seoul seville "
    "shanghai stockholm stuttgart sydney tallinn tehran tokyo toronto toulouse turin valencia "
    "vancouver venice verona vienna warsaw zagreb zurich",
    "state": "alabama alaska arizona arkansas california colorado connecticut delaware florida "
    "hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts "
    "michigan minnesota mississippi missouri montana nebraska nevada ohio oklahoma oregon "
    "pennsylvania tennessee texas utah vermont wisconsin wyoming",
    "man": "aaron adam adrian alan albert alexander alfred andrew anthony arthur ben benjamin "
    "bernard brian bruce carl carlos charles christopher colin craig daniel dave david dennis "
    "derek donald douglas edgar edward eric ethan eugene felix fred gary george gerald gordon "
    "graham gregory harold harry henry howard hugh ian isaac ivan jacob james jason jeff jeremy "
    "jim joe john jonathan joseph joshua justin keith kenneth kevin larry leonard louis luke "
    "malcolm marcus martin matthew michael mike nathan neil nicholas oliver owen patrick paul "
    "peter philip ralph raymond richard robert roger ronald ryan samuel sean simon stephen steve "
    "steven stuart thomas timothy tom tony vincent walter william",
    "woman": "abigail agnes alice alison amanda amelia amy angela ann anna anne audrey barbara "
    "beatrice betty brenda caroline catherine charlotte chloe christine claire clara cynthia "
    "deborah diana diane dorothy edith eleanor elena elizabeth ellen emily emma esther evelyn "
    "fiona gloria hannah helen irene isabel jane janet jennifer jessica joan joanna judith julia "
    "julie karen kate katherine laura lauren linda lisa louise lucy margaret maria marie martha "
    "mary megan melissa michelle monica nancy naomi natalie nicole nina nora olivia pamela "
    "patricia paula rachel rebecca sandra sara sarah sharon sophia sophie stella susan sylvia "
    "teresa vanessa vera wendy zoe",
    "surname": "adams anderson bennett bryant campbell collins cooper davis dawson edwards evans "
    "fletcher garcia gibson harris henderson hoffman hughes jenkins johnson jones lopez martinez "
    "matthews miller moore morris murphy nelson olsen owens parker peterson phillips reynolds "
    "richardson roberts robinson rodriguez sanders simmons smith stevens sullivan thompson turner "
    "watson williams wilson",
    "month": "january february april june july september october november december",
    "weekday": "monday tuesday wednesday thursday friday saturday sunday",
    "year": " ".join(map(str, range(1930, 2020))),
}
