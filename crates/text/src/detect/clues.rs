//! Words, spellings and characters that give a language away.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crate::Language;

pub const LATIN: [Language; 5] =
    [Language::English, Language::German, Language::Spanish, Language::French, Language::Italian];
pub const SPANISH: usize = 2;

/// Points for each of [`LATIN`], and lastly for all other languages together.
pub type Scores = [u32; LATIN.len() + 1];

const COMMON_WORDS: [&str; LATIN.len() + 1] = [
    "a about add after again age ago all also am an and any are around as at back be because been before best between \
     big book books born both bought but buy by call came can cars chapter children city come cost costs could date day \
     days dial did do does don done down due each email end even every feet few find first five flight floor for four \
     free from get give go good got great had half has have he hello help her here hi high him his home hour hours house \
     how i if in into is it item items its just know last left less let level like line little ll long look made make \
     man many may me meet men met miles minutes money month months more most much must my name need never new next \
     night no not now number o of off old on once one only open or order other our out over page pages paid part pay \
     people per phone please points press price ran re read right room rose run s said sales saw say score seconds see \
     send set she should since so sold some speed start step still t take test than thank thanks that the their them \
     then there these they this those three time times to today too took total try turn two under until up us use ve \
     version very visit wait want was way we week weeks well went were what when where which who why will with won work \
     world would year years yes you your january february march april june july august september october november \
     december monday tuesday wednesday thursday friday saturday sunday dollars euros percent mr mrs",
    "aber alle als also alt am an auch auf aus bei bin bis bitte da danke das dass dem den der des die diese doch dort \
     drei du durch ein eine einem einen einer er es etwa euro frau für gab geht gestern gibt grad gut gute guten habe \
     haben hallo hat hatte herr heute hier ich ihr im in ist ja jahr jahre jahren jetzt kann kapitel kaufte kein keine \
     kinder kostet leute liegt mal man mehr mein meine menschen mich minuten mir mit morgen muss nach nacht nein nicht \
     noch nummer nur oder personen prozent schon sehr sein seit seite seiten sich sie sind so stunden tag tage test \
     uhr um und uns unter version viel vom von vor war waren was welt wenn wer werden wie will wir wird wo wurde zeit \
     zimmer zu zum zur zwei januar februar märz april mai juni juli august september oktober november dezember",
    "a ahora al algo aquí años año ayer bien buenas buenos cada capítulo casa como compré con cuando cuesta de del desde \
     día días donde dos el ella ellos en entre era es esa ese eso esta estaba este esto estoy está están euros favor fue \
     gracias grados ha habitación hace han hasta hay he hola hora horas hoy la las le libros lo los me mi minutos mucho \
     mundo muy más necesito no noche nos número o para pero personas por porque precio página páginas que quiero qué se \
     ser señor si sin sobre solo somos son soy su sus sí también te tenemos tengo tiene todo todos total tres tu un una \
     uno veces vez y ya yo enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "a ai ans as au aujourd aussi aux avec avez avoir avons beaucoup bien bonjour bonsoir c ce ces cette chambre \
     chapitre chez comme coûte d dans date de degrés depuis des deux donc du elle elles en encore enfants entre environ \
     es est et euros faire fait fois heure heures hier il ils j je jour jours l la le les leur livres lui m ma mais me \
     merci mes minutes moi mois mon monde monsieur même n ne non nous numéro on ont ou oui où page pages par pas \
     personnes peu plus points pour prix qu quand que qui s sa sans se ses si son sont suis sur t te test total tous \
     tout trois très tu un une version votre vous y à ça était été être janvier février mars avril mai juin juillet \
     août septembre octobre novembre décembre",
    "a abbiamo ai al alla alle anche ancora anni anno bambini bene buonasera buongiorno c camera capitolo casa che chi \
     ci ciao circa come comprato con cosa costa da dal dalla degli dei del dell della delle di dopo dove due e ed era \
     euro fa fatto giorni giorno gli gradi grazie ha hai hanno ho i ieri il in io l la le lei libri lo loro lui ma me \
     mesi mi mia minuti mio molto mondo ne nel nella no noi non numero o oggi ogni ora ore pagina pagine per perché \
     persone più prezzo quando quella questa questo se sei sempre si siamo signore solo sono stato su sua sul suo sì te \
     ti tra tre tu tutti tutto un una uno vorrei volte è gennaio febbraio marzo aprile maggio giugno luglio agosto \
     settembre ottobre novembre dicembre",
    // Dutch, Portuguese, the Nordic languages, Polish, Czech, Turkish and Indonesian.
    "de die een en er het heb heeft ik in is jaar maar met niet ook op uur van voor was we wij zijn anos ao as com da do \
     dos e ela ele em eu foi há livros mais meu muito na no não o os para por que são tem tenho um uma você är att av \
     det har inte jag jeg ikke med och og på som till år jest lat mam nie się w z jsem jsou bir bu için var ve ada dan \
     dengan ini itu saya tidak yang",
];

/// Letter groups that are typical of each language. `_` is the edge of the word.
const SPELLINGS: [&str; LATIN.len() + 1] = [
    "th wh ing_ ings_ ed_ ly_ ght oo ee ow aw ay ey_ ty_ ry_ ks_ ys_ _sh sh_ ness ful_ oa ew_ ck_ ts_ ds_",
    "ä ö ü ß sch ung_ ungen_ cht tz pf ei _zw _zu ich eit_ ten_ gen_ hr hl",
    "ñ á í ó ú ción os_ dad_ ado_ ada_ _ll ue amos_",
    "é è ê â î ô û ç œ ë eau aux_ eux_ ez_ oi ait_ ais_ eur_ eurs_ ique",
    "à è ì ò ù zz cch gli zion cci ggi etto_ ato_ ata_ ti_ ni_ li_ ri_ iamo_ mo_",
    "ã õ å ø æ ł ą ę ś ż ź ć ń č ř š ž ě ů ğ ş ı ő ű ă ș ț đ ơ ư ij aa uu nh cz rz",
];

const ONLY_JAPANESE: &str = "々円駅図売読気県様働込畑峠沢桜広払関発対経済実戦歳団転営覧験検権労効単楽薬鉄銭辺変顔頼黒恵亜圧囲栄塩応価絵拡観帰拠挙駆軽撃険厳鉱雑賛児釈収従渋獣縦処焼乗畳嬢譲粋専繊捜総蔵続滝択遅庁聴逓闘弐悩脳廃拝髪抜仏満訳両猟緑涙霊齢歴録";
const ONLY_CHINESE: &str = "这這们們说說个为吗嗎么麼没沒过还对對时你她它呢吧啊很给从现发经动长开关东车门问间见觉话语请谢买卖书电头应该让认识钱块华汉爱欢乐业务产亿岁";

static WORDS: LazyLock<HashMap<&str, u8>> = LazyLock::new(|| index(&COMMON_WORDS));
/// Spellings by their first byte, which spares a look-up for most letters.
static GROUPS: LazyLock<Vec<Vec<(&str, u8)>>> = LazyLock::new(|| {
    let mut by_first_byte = vec![Vec::new(); 256];
    for (group, languages) in index(&SPELLINGS) {
        by_first_byte[usize::from(group.as_bytes()[0])].push((group, languages));
    }
    by_first_byte
});

/// Maps each item to the set of lists that hold it, a bit for each.
fn index(lists: &[&'static str]) -> HashMap<&'static str, u8> {
    let mut index = HashMap::new();
    for (bit, list) in lists.iter().enumerate() {
        for item in list.split(' ') {
            *index.entry(item).or_default() |= 1 << bit;
        }
    }
    index
}

/// Adds the points for one word: most for a common word of one language only.
pub fn score(word: &str, is_first: bool, scores: &mut Scores) {
    let mut marked = String::with_capacity(word.len() + 2);
    marked.push('_');
    marked.extend(word.chars().flat_map(char::to_lowercase));
    marked.push('_');
    let is_capitalised = word.starts_with(char::is_uppercase);
    let (languages, points) = match WORDS.get(&marked[1..marked.len() - 1]) {
        // A lone capital is a label or a unit, as in "vitamin C".
        Some(_) if word.len() == 1 && is_capitalised && !is_first && word != "I" => return,
        Some(&languages) => (languages, if languages.count_ones() == 1 && word.len() > 1 { 2 } else { 1 }),
        None => {
            let bytes = marked.as_bytes();
            let groups = (0..bytes.len()).flat_map(|at| {
                let here = GROUPS[usize::from(bytes[at])].iter();
                here.filter(move |(group, _)| {
                    group.as_bytes().get(1) == bytes.get(at + 1) && bytes[at..].starts_with(group.as_bytes())
                })
            });
            let languages = groups.fold(0, |all, (_, languages)| all | languages);
            // Names keep their spelling in any language; only German capitalises other words.
            (if is_capitalised && !is_first { languages & 0b10 } else { languages }, 1)
        }
    };
    for (bit, score) in scores.iter_mut().enumerate() {
        *score += points * u32::from(languages >> bit & 1);
    }
}

pub fn is_only_japanese(c: char) -> bool {
    static SET: LazyLock<HashSet<char>> = LazyLock::new(|| ONLY_JAPANESE.chars().collect());
    SET.contains(&c)
}

pub fn is_only_chinese(c: char) -> bool {
    static SET: LazyLock<HashSet<char>> = LazyLock::new(|| ONLY_CHINESE.chars().collect());
    SET.contains(&c)
}
