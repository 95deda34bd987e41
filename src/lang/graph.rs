//! Strongly connected components, by Tarjan's algorithm with an explicit stack.

pub struct Component {
    pub members: Vec<usize>,
    pub is_cyclic: bool,
}

/// The components of a graph whose nodes are the indices of `edges`. Each comes after all that it points to.
pub fn components(edges: &[Vec<usize>]) -> Vec<Component> {
    const FINISHED: usize = usize::MAX;
    // For a node on `open`, the lowest position there that it is known to reach.
    let mut lowest: Vec<Option<usize>> = vec![None; edges.len()];
    let (mut open, mut path, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for root in 0..edges.len() {
        if lowest[root].is_none() {
            path.push((root, 0, edges[root].iter().peekable()));
            lowest[root] = Some(0);
            open.push(root);
        }
        while let Some((node, position, targets)) = path.last_mut() {
            let (node, position) = (*node, *position);
            match targets.peek() {
                Some(&&target) if lowest[target].is_none() => {
                    path.push((target, open.len(), edges[target].iter().peekable()));
                    lowest[target] = Some(open.len());
                    open.push(target);
                }
                Some(&&target) => {
                    lowest[node] = lowest[node].min(lowest[target]);
                    targets.next();
                }
                None => {
                    path.pop();
                    if lowest[node] == Some(position) {
                        let members = open.split_off(position);
                        members.iter().for_each(|&member| lowest[member] = Some(FINISHED));
                        found.push(Component { is_cyclic: members.len() > 1 || edges[node].contains(&node), members });
                    }
                }
            }
        }
    }
    found
}
