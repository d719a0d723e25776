//! Putting producers before their consumers.

/// Everything that `roots` reach, each after what it `needs` unless they are in a cycle.
pub(crate) fn post_order(needs: &[Vec<usize>], roots: impl Iterator<Item = usize>) -> Vec<usize> {
    let (mut seen, mut order, mut stack) = (vec![false; needs.len()], Vec::new(), Vec::new());
    for root in roots {
        if !std::mem::replace(&mut seen[root], true) {
            stack.push((root, needs[root].iter()));
        }
        while let Some((item, rest)) = stack.last_mut() {
            match rest.find(|&&need| !seen[need]) {
                Some(&need) => {
                    seen[need] = true;
                    stack.push((need, needs[need].iter()));
                }
                None => {
                    order.push(*item);
                    stack.pop();
                }
            }
        }
    }
    order
}

/// An order that follows the longest path, with each side branch just before the item that
/// takes it. Layers that are alike then list alike, however the file has them.
pub(crate) fn along_the_trunk(needs: &mut [Vec<usize>]) -> Vec<usize> {
    let (mut depth, mut is_needed) = (vec![0; needs.len()], vec![false; needs.len()]);
    for item in post_order(needs, 0..needs.len()) {
        depth[item] = 1 + needs[item].iter().map(|&need| depth[need]).max().unwrap_or(0);
        needs[item].iter().for_each(|&need| is_needed[need] = true);
    }
    needs.iter_mut().for_each(|it| it.sort_by_key(|&need| std::cmp::Reverse(depth[need])));
    let ends = (0..needs.len()).filter(|&item| !is_needed[item]);
    post_order(needs, ends.chain((0..needs.len()).rev()))
}
