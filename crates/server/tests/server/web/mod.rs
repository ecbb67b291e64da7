//! The web app, as a browser without a script uses it.

mod card;
mod forms;
mod guards;
mod projects;

use reqwest::redirect::Policy;
use tolka_service::Tiers;

use super::*;

const PASSWORD: &str = "a long password";
const MARKUP: &str = "<img src=x onerror=\"alert(1)\">";

type Form<'a> = &'a [(&'a str, &'a str)];

struct Browser {
    client: Client,
    url: String,
    cookie: String,
    token: String,
}

impl Site {
    async fn with_pseudo_tiers() -> Self {
        Self::with(|settings| settings.config.tiers = Tiers { standard: "pseudo".into(), lite: "pseudo".into() }).await
    }

    fn browser(&self) -> Browser {
        let client = Client::builder().no_proxy().redirect(Policy::none()).build().unwrap();
        Browser { client, url: self.url.clone(), cookie: String::new(), token: String::new() }
    }

    /// Adds a member who is named after their role, and gives the answer to their signing in.
    async fn sign_in(&self, role: &str, path: &str) -> Answer {
        let email = format!("{role}@example.com");
        self.operate("add_user", json!({ "email": email, "role": role, "password": PASSWORD })).await;
        self.browser().post(path, &[("email", &email), ("password", PASSWORD)]).await
    }

    async fn member(&self, role: &str) -> Browser {
        self.browser().signed_in_by(&self.sign_in(role, "/sign-in").await).await
    }
}

impl Browser {
    async fn signed_in_by(mut self, answer: &Answer) -> Self {
        let cookies = answer.headers.get_all("set-cookie").into_iter().map(|line| line.to_str().unwrap());
        let session = cookies.into_iter().find(|line| line.starts_with("tolka_session=")).expect(&answer.text);
        self.cookie = session.split(';').next().unwrap().to_owned();
        self.token = self.get("/account").await.field("csrf_token").to_owned();
        self
    }

    async fn get(&self, path: &str) -> Answer {
        send(self.client.get(format!("{}{path}", self.url)).header("cookie", &self.cookie)).await
    }

    fn posting(&self, path: &str) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.url)).header("cookie", &self.cookie)
    }

    async fn post(&self, path: &str, form: Form<'_>) -> Answer {
        send(self.posting(path).form(&[&[("csrf_token", self.token.as_str())], form].concat())).await
    }

    /// Posts a form that must ask first, and then agrees.
    async fn confirm(&self, path: &str, form: Form<'_>) -> Answer {
        let question = self.post(path, form).await;
        question.shows(200, "Are you sure?");
        self.post(path, &[form, &[("confirmed", question.field("confirmed"))]].concat()).await
    }

    async fn upload(&self, path: &str, file_name: &str, content: &str, form: Form<'_>) -> Answer {
        let part = |name: &str, value: &str| {
            format!("--edge\r\nContent-Disposition: form-data; name={name}\r\n\r\n{value}\r\n")
        };
        let mut body = part("csrf_token", &self.token) + &part(&format!("file; filename=\"{file_name}\""), content);
        body.extend(form.iter().map(|(name, value)| part(name, value)));
        let request = self.posting(path).header("content-type", "multipart/form-data; boundary=edge");
        send(request.body(body + "--edge--\r\n")).await
    }

    /// Takes a file through the pseudo engine into one language, and gives the path of its page.
    async fn translate(&self, site: &Site, file_name: &str, content: &str, language: &str) -> String {
        let plan = [("target_languages", language), ("engine", "pseudo")];
        let path = self.upload("/", file_name, content, &plan).await.leads_to().to_owned();
        self.post(&path, &[("intent", "approve"), ("plan_revision", "1")]).await.leads_to();
        site.work(path.strip_prefix("/batches/").unwrap()).await;
        path
    }
}

impl Answer {
    #[track_caller]
    fn leads_to(&self) -> &str {
        assert_eq!(self.status, 303, "{}", self.text);
        self.header("location")
    }

    #[track_caller]
    fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    #[track_caller]
    fn shows(&self, status: u16, words: &str) -> &Self {
        assert!(self.status == status && self.text.contains(words), "no {words}: {} {}", self.status, self.text);
        self
    }

    #[track_caller]
    fn between(&self, start: &str, end: &str) -> &str {
        self.text.split_once(start).and_then(|(_, rest)| rest.split(end).next()).expect(&self.text)
    }

    /// The value of the first field of this name.
    #[track_caller]
    fn field(&self, name: &str) -> &str {
        self.between(&format!("name=\"{name}\" value=\""), "\"")
    }
}
