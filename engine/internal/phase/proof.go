package phase

// Why the phase path is exact. The claim is that it gives G(n) under any layout: any q >= 1, any p coprime to q, any
// number A of arcs, and any bands that are the cosets of one subspace. Nothing below assumes a rotation.
//
// Let S = 16q. Heap x lies in block floor(x / S), and in arc floor(A c / q), where c = xp mod q. Blocks 0 to B - 1
// are filed. A list is the heaps x >= 1 of one filed block, arc and band, and each list has a key, which may be any
// number. The rows are the numbers m of counters that are left to split, with BS <= m < (B + 1)S. A split m = a + b
// is old if both parts are filed.
//
// For 1 <= w <= B, the source (w, s, V) is the union of the lists of band V in blocks w - 1 and w and in arcs s - 1
// and s, modulo A. Its key is the greatest of theirs. The walk for band T goes through every source that is not
// empty. On each row of arc s + c that is still in the walk, it tries every part in the list (block B - w, arc c,
// band V xor T), unless that list's key is greater than the source's.
//
// Every mark is an option. To try part a, it reads the value of m - a, and marks G(a) xor G(m - a) if that lies in
// band T. Where m - a is 0 or is not filed, it reads a stand-in from a band that no filed heap has, so not from V,
// and marks nothing.
//
// A row that stays to the end of the walk has every option in T that an old split gives. Take such a split, and name
// its parts so that the key of a's list is at most that of b's. Let a lie in block B - w and arc c, let m lie in arc
// s + c, and let V be the band of G(b).
//
//   - From BS <= m < (B + 1)S follows (w - 1)S < b < (w + 1)S. So b lies in block w - 1 or w.
//   - The columns of a and b add up to that of m, modulo q. Rounding down loses less than one arc from each, so the
//     arc of m is the sum of theirs or one more. So b lies in arc s or s - 1.
//
// So b belongs to the source (w, s, V), whose key is at least that of b's list, and hence of a's. The band of G(a) is
// V xor T, so a is tried.
//
// Each heap's holes are known below its bound. A heap n takes the marks of m = n - k for each move that removes k and
// splits. For the first few heaps of a block some such m lies below BS, and every split of that m is tried outright.
// A heap has a bound, which only falls during a round of walks, and it keeps all its rows in the walk of any band
// below its bound until that band is full. So in each such band its unmarked values, the holes, are exactly those
// that no old split gives.
//
// The value is the mex. A bound always ends a range of values: the bands below it hold all the values below some
// number, and no others. The holes are taken in increasing order. Each is tried against the moves that do not split,
// and against every split with a part that is not filed. The first that none of these gives is no option, and all
// smaller values are. If no hole is left, a further round starts at the bound. Beyond the last band, which ends at a
// power of two above every filed value, each value is a hole.
//
// Unequal parts. The walks also split into equal parts, where the rule may forbid it. That can mark only the value 0.
// So under such a rule a mark of 0 counts for nothing, and the heap's legal moves are searched for a 0 before any
// hole is tried.
