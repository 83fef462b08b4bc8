package atlas

// The figures in this file are other people's, model-transcribed from public copies and quotations.

// flammenkamp credits a row of the tables at wwwhomes.uni-bielefeld.de/achim/octal.html and grundy.html.
func flammenkamp(game string) Credit {
	return Credit{Source: "Achim Flammenkamp's table", Date: "2026-10", ListedAs: game}
}

// classic credits a period that we have without its finder or its year.
func classic(game string) Credit {
	return Credit{Source: "Achim Flammenkamp's table or the OEIS", ListedAs: game}
}

func rogalski(game string) Credit {
	return Credit{Source: "Marek Rogalski", Date: "2023-06", ListedAs: game}
}

func orden(game, entry, date string) Credit {
	return Credit{Source: "Tyler Satchel Orden, OEIS " + entry, Date: date, ListedAs: game}
}

// periods has three classics, and then every game of up to three digits that Flammenkamp lists as
// solved and not trivial. Each preperiod lies beyond the zeros that a shift adds, so it moves with the shift.
var periods = []Period{
	{71, 12, 0, classic("0.77")},
	{52, 34, 0, classic("0.137")},
	{142, 24, 0, classic("0.7777")},
	{498, 20, 1956, flammenkamp("0.45")},
	{3479, 349, 1967, flammenkamp("0.156")},
	{259, 148, 1976, flammenkamp("0.055")},
	{3256, 442, 1976, flammenkamp("0.644")},
	{7315, 142, 1976, flammenkamp("0.356")},
	{5181, 1550, 1976, flammenkamp("0.165")},
	{46578, 4, 1988, flammenkamp("0.127")},
	{326640, 144, 1988, flammenkamp("0.56")},
	{105351, 149459, 1988, flammenkamp("0.16")},
	{2268248, 4, 1988, flammenkamp("0.376")},
	{160949019, 60620715, 2000, flammenkamp("0.454")},
	{197769598, 11770282, 2001, flammenkamp("0.104")},
	{465384263797, 328226140474, 2002, flammenkamp("0.106")},
	{193235616, 10015179, 2002, flammenkamp("0.054")},
	{10061916, 1180, 2012, flammenkamp("0.354")},
	{94272, 16132, 2012, flammenkamp("4.064")},
	{998, 51, 2012, flammenkamp("4.344")},
	{11687, 62, 2012, flammenkamp("4.364")},
	{294097, 44, 2012, flammenkamp("4.406")},
	{6872982644, 145, 2012, flammenkamp("4.404")},
}

// openGames are those that Flammenkamp lists as unsolved.
var openGames = []string{
	"grundy", "0.6[1]", "0.6", "0.007", "0.06", "0.14", "0.36", "0.64", "0.74", "0.76", "0.004",
	"0.005", "0.006", "0.014", "0.015", "0.016", "0.024", "0.026", "0.034", "0.064", "0.114", "0.125",
	"0.126", "0.135", "0.136", "0.142", "0.143", "0.146", "0.161", "0.162", "0.163", "0.164", "0.166",
	"0.167", "0.172", "0.174", "0.204", "0.205", "0.206", "0.207", "0.224", "0.244", "0.245", "0.264",
	"0.314", "0.324", "0.334", "0.336", "0.342", "0.344", "0.346", "0.362", "0.364", "0.366", "0.371",
	"0.374", "0.404", "0.414", "0.416", "0.444", "0.564", "0.604", "0.606", "0.744", "0.764", "0.774",
	"0.776", "4.004", "4.007", "4.026", "4.044", "4.045", "4.324", "4.327", "4.367",
}

// shapes come with the bounds below, and that of 0.007 from Tyler Satchel Orden, OEIS A395248.
var shapes = map[string]Shape{
	"grundy": {1 << 39, 1286, 48_399_022, 297},
	"0.007":  {1 << 30, 0, 5_029_983, 1689},
	"0.6":    {140e12, 1583, 20_627, 0},
	"0.004":  {1 << 27, 184_854, 15_869_181, 6279},
	"0.006":  {1 << 27, 0, 134_149_764, 6580},
	"0.114":  {1 << 28, 0, 268_427_791, 1610},
	"0.143":  {1 << 29, 9416, 2_561_883, 148},
	"0.146":  {1 << 30, 5816, 307_166, 1547},
	"0.206":  {1 << 30, 10_338, 5_668_113, 847},
	"0.244":  {1 << 28, 65_367, 7_596_617, 7230},
	"0.606":  {1 << 29, 0, 536_867_468, 1610},
}

var bounds = []Bound{
	{1 << 39, flammenkamp("grundy")},
	{36_285_802_857_633, Credit{
		Source: "Tomas Rokicki, OEIS A180120 and A180121", Date: "2020-11", ListedAs: "grundy",
		Note: "implied by his record value 310; he does not say whether rare values were checked that far",
	}},
	{140e12, Credit{Source: "J. P. Grossman, Searching for periodicity in Officers", Date: "2019", ListedAs: "0.6"}},
	{1 << 34, flammenkamp("0.007")},
	{1 << 43, flammenkamp("0.6[1]")},
	{1 << 43, flammenkamp("0.167")},
	{1 << 43, flammenkamp("0.174")},
	{1 << 43, flammenkamp("0.205")},
	{1 << 43, flammenkamp("4.045")},
	{1 << 42, flammenkamp("0.015")},
	{1 << 42, flammenkamp("0.245")},
	{1 << 42, flammenkamp("0.324")},
	{1 << 42, flammenkamp("4.367")},
	{1 << 27, flammenkamp("0.06")},
	{1 << 27, flammenkamp("0.125")},
}

// olderBounds are of games for which we do not have the figure in Flammenkamp's table.
var olderBounds = []Bound{
	{1 << 27, orden("0.004", "A071441", "2026-07")},
	{1 << 27, orden("0.006", "A071443", "2026-08")},
	{1 << 28, orden("0.114", "A071459", "2026-08")},
	{1 << 29, orden("0.143", "A071469", "2026-07")},
	{1 << 30, orden("0.146", "A071470", "2026-07")},
	{1 << 30, orden("0.206", "A071484", "2026-07")},
	{1 << 28, orden("0.244", "A071487", "2026-07")},
	{1 << 29, orden("0.606", "A071513", "2026-07")},
	{1 << 37, rogalski("0.014")},
	{1 << 37, rogalski("0.172")},
	{1 << 38, rogalski("0.034")},
	{1 << 39, rogalski("0.161")},
}
