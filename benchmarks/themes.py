"""Everyday themes to plant as shortcuts, written for this project.

DEVELOPMENT themes guide choices: the built-in space, the cue tests and the verdict rules.
HELD_OUT themes guide nothing and give the figures in the docs. No list was checked against
the space's vocabulary.
"""


def _themes(text: str) -> dict[str, list[str]]:
    entries = (entry.split(":") for entry in text.split(";"))
    return {name.strip(): words.split() for name, words in entries}


DEVELOPMENT = _themes("""
cities: paris london berlin madrid rome vienna prague lisbon dublin oslo warsaw budapest athens
  amsterdam brussels munich milan barcelona stockholm copenhagen helsinki zurich geneva venice;
fruit: apple banana orange grape pear peach plum cherry mango lemon lime melon apricot strawberry
  raspberry blueberry pineapple papaya kiwi fig coconut watermelon grapefruit tangerine;
birds: sparrow robin eagle hawk owl crow raven pigeon dove swan goose duck heron parrot finch falcon
  gull pelican penguin woodpecker stork vulture ostrich peacock;
tools: hammer wrench screwdriver pliers drill saw chisel axe shovel rake clamp crowbar mallet
  hatchet spade trowel lathe sandpaper nail screw bolt ladder;
furniture: chair table sofa couch desk bed dresser wardrobe bookcase shelf stool bench cabinet
  armchair cupboard mattress ottoman recliner nightstand crib futon sideboard;
weather: rain snow hail sleet fog mist thunder lightning storm drizzle breeze wind frost blizzard
  hurricane tornado cloud sunshine humidity monsoon downpour gale;
metals: iron copper zinc tin lead nickel aluminum steel brass bronze silver gold platinum titanium
  cobalt chromium mercury tungsten magnesium uranium lithium pewter;
sports: soccer tennis golf hockey baseball basketball cricket rugby volleyball badminton swimming
  cycling boxing wrestling skiing rowing archery fencing judo karate squash lacrosse;
body: arm leg knee elbow shoulder wrist ankle finger toe thumb neck chest hip thigh chin cheek
  forehead nose ear heel spine jaw;
drinks: coffee tea juice milk soda lemonade beer wine whiskey vodka rum gin brandy cider champagne
  cocoa espresso latte tequila ale smoothie cola;
jobs: plumber carpenter electrician mechanic baker butcher tailor barber nurse dentist lawyer
  accountant teacher farmer waiter cashier janitor librarian pharmacist engineer architect chef;
boats: boat ship yacht canoe kayak ferry barge raft schooner tanker submarine sailboat dinghy
  trawler frigate tugboat catamaran gondola steamer freighter liner;
trees: oak pine maple birch willow elm cedar spruce fir beech ash poplar chestnut walnut redwood
  sycamore cypress palm aspen hickory eucalyptus juniper;
fabrics: cotton wool silk linen velvet denim satin nylon polyester leather lace flannel cashmere
  corduroy tweed suede fleece chiffon canvas felt muslin;
illness: flu measles mumps asthma diabetes cancer malaria cholera pneumonia arthritis bronchitis
  migraine fever cough tuberculosis hepatitis smallpox typhoid eczema leukemia polio;
kitchen: spoon fork knife plate bowl cup mug pan pot kettle ladle spatula whisk grater colander
  toaster blender oven stove skillet saucer tray;
money: bank loan mortgage credit debt interest tax salary wage pension invoice budget savings
  deposit cash dividend profit refund payment insurance rent fee;
space: planet comet asteroid galaxy nebula orbit satellite rocket telescope astronaut meteor moon
  mars jupiter saturn venus neptune eclipse constellation supernova spacecraft;
women: mary susan linda karen emily sarah jessica laura emma olivia sophie hannah rachel julia anna
  helen alice claire lucy nancy diana martha;
insects: ant bee wasp beetle moth butterfly mosquito fly cricket grasshopper cockroach termite flea
  dragonfly ladybug hornet caterpillar locust gnat spider centipede;
landforms: mountain valley hill canyon cliff plateau desert glacier volcano island peninsula cave
  ridge dune swamp marsh meadow prairie gorge ravine lagoon;
office: pen pencil stapler eraser notebook folder envelope printer paperclip ruler marker binder
  clipboard scissors tape ink calculator calendar stamp highlighter notepad;
desserts: cake pie cookie brownie pudding custard muffin cupcake doughnut pastry tart cheesecake
  fudge candy chocolate waffle pancake sundae sorbet toffee caramel;
law: judge jury court trial verdict lawsuit attorney plaintiff defendant witness testimony appeal
  bail subpoena prosecutor statute felony parole warrant indictment acquittal
""")

HELD_OUT = _themes("""
vegetables: carrot potato onion cabbage lettuce spinach broccoli cauliflower celery cucumber radish
  turnip beet pea bean leek asparagus pumpkin zucchini eggplant kale tomato;
countries: france germany spain italy brazil argentina peru chile egypt kenya nigeria india china
  japan vietnam thailand canada mexico norway sweden poland turkey;
instruments: piano guitar violin cello flute clarinet oboe trumpet trombone tuba saxophone harp
  drum banjo accordion harmonica ukulele bassoon viola organ mandolin xylophone;
clothes: shirt trousers jeans skirt dress jacket coat sweater scarf gloves socks hat blouse vest
  shorts pajamas cardigan hoodie tie belt raincoat gown;
colours: red blue green yellow purple pink brown gray violet indigo crimson scarlet turquoise beige
  maroon teal magenta amber lavender navy ivory;
mammals: lion tiger elephant giraffe zebra bear wolf fox deer moose leopard cheetah rhino hippo
  monkey gorilla kangaroo otter badger beaver squirrel rabbit;
fish: salmon trout tuna cod herring sardine mackerel bass carp pike perch haddock halibut catfish
  eel shark swordfish anchovy flounder sturgeon snapper;
flowers: rose tulip daisy lily orchid sunflower daffodil carnation iris poppy peony jasmine marigold
  lilac hyacinth geranium dahlia petunia magnolia chrysanthemum pansy;
vehicles: car truck bus van taxi motorcycle bicycle scooter tractor ambulance jeep limousine tram
  trailer sedan minivan pickup wagon moped convertible bulldozer;
rooms: kitchen bedroom bathroom hallway attic basement garage cellar pantry porch balcony lounge
  closet corridor foyer patio nursery staircase lobby veranda loft;
relatives: mother father sister brother aunt uncle cousin nephew niece grandmother grandfather
  daughter son wife husband grandson granddaughter stepmother stepfather sibling parent;
spices: pepper salt cinnamon nutmeg ginger cumin paprika turmeric basil oregano thyme rosemary
  parsley sage mint clove saffron coriander dill vanilla garlic;
states: texas ohio utah nevada oregon florida georgia alabama kansas iowa montana idaho arizona
  colorado vermont maine michigan wisconsin kentucky tennessee nebraska wyoming;
calendar: january february march april june july august september october november december monday
  tuesday wednesday thursday friday saturday sunday weekend weekday;
gems: diamond ruby emerald sapphire opal pearl topaz amethyst jade garnet quartz onyx agate crystal
  necklace bracelet earring brooch pendant locket jewel;
weapons: sword spear dagger rifle pistol cannon musket shotgun revolver grenade missile bayonet
  crossbow arrow lance mace torpedo mortar machete sabre bomb;
subjects: mathematics physics chemistry biology geography history economics philosophy psychology
  sociology algebra geometry geology astronomy linguistics anthropology calculus botany zoology
  statistics;
computers: laptop keyboard mouse monitor software hardware server router modem processor database
  browser password download email website internet desktop firewall spreadsheet algorithm;
religion: church temple mosque synagogue priest bishop monk nun rabbi imam prayer sermon altar
  chapel cathedral baptism bible gospel pilgrim worship parish;
men: james john robert michael william david richard thomas charles daniel matthew andrew paul
  kevin brian george edward peter henry simon stephen patrick;
languages: english french german spanish italian portuguese russian arabic hindi mandarin japanese
  korean dutch swedish polish greek turkish hebrew latin swahili finnish;
farm: cow pig sheep goat horse chicken donkey mule lamb calf hen rooster bull ox pony barn stable
  pasture hay cattle piglet;
ranks: private corporal sergeant lieutenant captain major colonel general admiral commander
  brigadier marshal cadet ensign officer soldier infantry regiment battalion platoon;
cooking: bake boil fry roast grill simmer steam stew poach chop slice dice mince peel stir knead
  marinate saute broil blanch braise
""")

FRENCH = _themes("""
fruits: pomme poire banane fraise cerise pêche abricot prune raisin citron ananas melon framboise
  mangue figue pastèque myrtille pamplemousse clémentine groseille;
villes: lyon marseille toulouse bordeaux lille nantes strasbourg rennes grenoble dijon angers
  nîmes brest limoges amiens metz besançon orléans rouen montpellier;
légumes: carotte poireau navet chou épinard laitue courgette aubergine poivron tomate oignon radis
  haricot concombre betterave céleri brocoli asperge artichaut potiron;
vêtements: chemise pantalon jupe robe manteau veste pull écharpe gant chaussette chapeau cravate
  ceinture gilet pyjama blouson bonnet chaussure botte imperméable;
instruments: piano guitare violon violoncelle flûte clarinette hautbois trompette trombone harpe
  saxophone tambour accordéon harmonica orgue banjo contrebasse mandoline tuba xylophone;
animaux: lion tigre éléphant girafe zèbre ours loup renard cerf léopard singe gorille kangourou
  castor écureuil lapin sanglier chameau panthère hippopotame;
pays: allemagne espagne italie brésil argentine pérou chili égypte kenya inde chine japon vietnam
  canada mexique norvège suède pologne turquie portugal;
sports: football tennis golf hockey rugby volley basket natation cyclisme boxe ski aviron escrime
  judo karaté handball athlétisme équitation badminton gymnastique;
meubles: chaise table canapé fauteuil lit armoire commode étagère tabouret banc buffet placard
  matelas bibliothèque bureau tiroir sommier divan penderie berceau;
métiers: plombier menuisier électricien mécanicien boulanger boucher coiffeur infirmier dentiste
  avocat comptable fermier serveur caissier pharmacien ingénieur architecte maçon jardinier facteur;
couleurs: rouge bleu vert jaune violet rose marron gris orange beige turquoise mauve pourpre indigo
  écarlate ocre bordeaux doré argenté fuchsia;
boissons: café thé jus lait limonade bière vin whisky vodka rhum cidre champagne cognac tisane
  sirop soda liqueur cocktail pastis espresso;
météo: pluie neige grêle brouillard brume tonnerre éclair orage bruine brise vent givre tempête
  ouragan tornade nuage averse canicule verglas mousson;
corps: bras jambe genou coude épaule poignet cheville doigt orteil pouce cou hanche cuisse menton
  joue nez oreille talon mâchoire nuque;
outils: marteau tournevis pince perceuse scie hache pelle râteau clou vis boulon échelle lime
  truelle rabot burin étau tenaille pioche écrou;
maladies: grippe rougeole asthme diabète cancer paludisme choléra pneumonie arthrite bronchite
  migraine fièvre toux tuberculose hépatite variole eczéma leucémie angine rhume
""")
